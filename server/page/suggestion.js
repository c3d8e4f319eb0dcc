// The card that offers a specialist, and the line that it leaves behind.

import { h } from "./dom.js";
import { marksOf } from "./state.js";
import { PURPOSE, headline, label } from "./vocabulary.js";

const OUTCOMES = { confirmed: "accepted", declined: "declined", ignored: "passed over" };

const subjectOf = (inflection) => inflection.suggested_topic || inflection.suggested_target || "";

export function suggestionCard(conversation) {
  const { id, inflection, places, skills } = conversation.values.suggestion;
  const agent = inflection.suggested_agent;
  const percent = percentOf(inflection.confidence);
  // Once the talk has moved on, a bare yes or no could be about something said since.
  const reply = (bare, explicit) => () =>
    conversation.send(marksOf(conversation.values.messages.at(-1)).suggestion_id === id ? bare : explicit);
  const row = (name, value) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return h(
    "section.card.suggestion",
    { "data-agent": agent, "aria-label": `Run the ${agent} specialist?` },
    h(
      "p.eyebrow",
      {},
      `Suggested: ${agent}`,
      h(
        "span.confidence",
        {},
        h("meter", { value: percent, max: 100, "aria-hidden": "true" }),
        `${percent}% confidence`,
      ),
    ),
    h("h2", {}, headline(subjectOf(inflection))),
    h(
      "dl.rows",
      {},
      row("Why", inflection.reasoning),
      row("It would", `${headline(PURPOSE[agent])}.`),
      row("Looks in", places.join(", ")),
      row("Skills", skills.join(", ")),
    ),
    h(
      "div.actions",
      {},
      h("button.primary.acts", { onclick: reply("yes", `/${agent}`) }, "Run agent"),
      h(
        "button.acts",
        { onclick: reply("no", `no, don't run the ${agent} specialist`) },
        "Continue chatting",
      ),
      h("span.aside", {}, "or type a reply"),
    ),
  );
}

export function pastSuggestion(id, events) {
  const own = events.filter((event) => event.data.suggestion_id === id);
  const offer = own.find((event) => event.type === "suggested");
  if (!offer) return null;
  const outcome = OUTCOMES[own.findLast((event) => Object.hasOwn(OUTCOMES, event.type))?.type];
  return h(
    "p.past",
    { "data-agent": offer.agent },
    h("b", {}, `${label(offer.agent)} suggested`),
    h("span.subject", {}, offer.data.subject),
    h("span", {}, [`${percentOf(offer.data.confidence)}%`, outcome].filter(Boolean).join(" · ")),
  );
}

// No detector is certain, so rounding never shows 100%.
function percentOf(confidence) {
  return Math.min(Math.round(confidence * 100), 99);
}
