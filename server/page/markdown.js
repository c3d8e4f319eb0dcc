// Markdown from models and documents. Raw HTML stays text, links are http(s) only, and no image loads.

import { h } from "./dom.js";
import markdownit from "./markdown-it.min.js";

const parser = markdownit({ html: false });
const { rules } = parser.renderer;

parser.validateLink = (url) => /^https?:\/\//i.test(url);

rules.image = (tokens, index) => parser.utils.escapeHtml(`[image: ${tokens[index].content || "not loaded"}]`);

parser.core.ruler.push("fit_page", ({ tokens }) => {
  for (const token of tokens) {
    // The page's own headings come first in its outline.
    if (token.type.startsWith("heading_"))
      token.tag = `h${Math.min(Math.max(Number(token.tag[1]), 2) + 1, 6)}`;
    // A table's alignment comes as an inline style, which the content security policy forbids.
    const alignment = token.attrGet("style")?.replace("text-align:", "");
    if (alignment) token.attrs = [["class", alignment]];
  }
});

parser.inline.ruler.before("link", "citation", (state, silent) => {
  const mark = /^\[(\d{1,4})\](?!\()/.exec(state.src.slice(state.pos, state.pos + 7));
  if (silent || !mark || state.linkLevel || !state.env.citations[mark[1] - 1]) return false;
  // The mark takes the word before it along, so that it never starts a line.
  const [word] = /\S{0,12} ?$/u.exec(state.pending);
  state.pending = state.pending.slice(0, state.pending.length - word.length);
  state.push("citation", "", 0).meta = { word, number: Number(mark[1]) };
  state.pos += mark[0].length;
  return true;
});

rules.citation = (tokens, index) => {
  const { word, number } = tokens[index].meta;
  const button = `<button type="button" class="cite" aria-label="Citation ${number}">${number}</button>`;
  return `<span class="cited">${parser.utils.escapeHtml(word)}${button}</span>`;
};

/** `[n]` becomes a button that calls `open(citations[n - 1], n)`. */
export function prose(text, citations = [], open = null) {
  const element = h("div.prose");
  element.innerHTML = parser.render(text, { citations });
  for (const link of element.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  for (const button of element.querySelectorAll(".cite")) {
    button.onclick = () => open(citations[button.textContent - 1], button.textContent);
  }
  return element;
}
