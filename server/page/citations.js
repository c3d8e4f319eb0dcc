// A citation's quote, exactly as it was stored, and the list of an artifact's sources.

import { h, openSheet } from "./dom.js";

const isWeb = (source) => /^https?:\/\//i.test(source);
const shortName = (source) =>
  isWeb(source) ? source.replace(/^\w+:\/\/(www\.)?/, "") : source.split(/[\\/]/).pop();

export function openQuote({ source, location, quote }, number) {
  const link =
    isWeb(source) && h("a", { href: source, target: "_blank", rel: "noopener noreferrer" }, source);
  openSheet(
    `Citation ${number}`,
    h("blockquote.quote", {}, quote),
    h("p.origin", {}, link || h("code", {}, source), h("span", {}, location)),
  );
}

export function sourceList(citations) {
  const row = (citation, index) =>
    h(
      "button",
      { onclick: () => openQuote(citation, index + 1) },
      h("span.cite", {}, `${index + 1}`),
      h("b", {}, shortName(citation.source)),
      h("span.location", {}, citation.location),
    );
  return h(
    "ol.sources",
    { "aria-label": "Sources" },
    citations.map((each, index) => h("li", {}, row(each, index))),
  );
}
