// The conversation: each message with the card that belongs to it.

import { activity, showSteps } from "./activity.js";
import { artifactCard, showFeedback } from "./artifact.js";
import { openQuote } from "./citations.js";
import { contextLine, reviewCard } from "./context.js";
import { byId, h, reconcile } from "./dom.js";
import { prose } from "./markdown.js";
import { bodyOf, contextOf, marksOf, statusOf, textOf } from "./state.js";
import { pastSuggestion, suggestionCard } from "./suggestion.js";

const NEAR_THE_END_PX = 80;
const CITES_ITS_SOURCES = /^- \[\d+\] `/m;

const root = byId("transcript");
const scroller = byId("scroller");
let shown = null;
let lastSent = null;
let height = 0;

const isAtTheEnd = (visible) => scroller.scrollHeight - scroller.scrollTop - visible < NEAR_THE_END_PX;

// A growing message box or a phone's keyboard must not cover the latest message.
new ResizeObserver(() => {
  if (scroller.clientHeight < height && isAtTheEnd(height)) scroller.scrollTop = scroller.scrollHeight;
  height = scroller.clientHeight;
}).observe(scroller);

export function showTranscript(conversation) {
  const { values, run, unfinished } = conversation;
  if (shown !== conversation) root.replaceChildren();
  const sent = values.messages.findLast((message) => message.type === "human")?.id;
  const follows = !root.firstChild || sent !== lastSent || isAtTheEnd(scroller.clientHeight);
  const known = new Set(root.querySelectorAll(".artifact"));
  [shown, lastSent] = [conversation, sent];

  reconcile(root, [...items(conversation), activity(conversation)].filter(Boolean));
  showSteps(root, run);
  showFeedback(root, values.events);
  // Feedback writes a checkpoint, which would drop the steps that an unfinished turn has kept.
  root.classList.toggle("unfinished", Boolean(unfinished) && !run);
  if (!follows) return;
  scroller.scrollTop = scroller.scrollHeight;
  // A report is read from its top.
  const report = [...root.querySelectorAll(".artifact")].at(-1);
  const isLatest = marksOf(values.messages.at(-1) ?? {}).kind === "artifact";
  if (report && isLatest && !known.has(report)) report.scrollIntoView({ block: "start" });
}

function items(conversation) {
  const { values } = conversation;
  const lastWith = (test) =>
    values.messages.findLast((message) => message.type === "ai" && test(marksOf(message)));
  const pending = {
    review: statusOf(values) === "awaiting_review" && lastWith((marks) => marks.kind === "review"),
    offer: values.suggestion && lastWith((marks) => marks.suggestion_id === values.suggestion.id),
  };
  let turn = 0;
  let latest = null;
  return values.messages.map((message) => {
    if (message.type === "human") {
      turn += 1;
      return [
        message.id,
        () => h("article.turn.human", { "aria-label": "You" }, h("p", {}, textOf(message))),
      ];
    }
    if (message.type !== "ai") return null;
    const artifact = values.artifacts.find(({ id }) => id === marksOf(message).artifact_id);
    if (artifact) {
      latest = artifact;
      const lead = () => textOf(message).replace(artifact.markdown, "");
      return [
        [message.id, "artifact"],
        () => said(message, lead(), [], artifactCard(artifact, conversation)),
      ];
    }
    const [key, card] = cardFor(message, turn, pending, conversation);
    // An answer from an artifact ends with the places that it cites, under the artifact's numbers.
    const citations = latest && CITES_ITS_SOURCES.test(textOf(message)) ? latest.citations : [];
    return [[message.id, key], () => said(message, bodyOf(message), citations, card())];
  });
}

/** The card under a message, as `[key, draw]`. */
function cardFor(message, turn, pending, conversation) {
  const { values } = conversation;
  const marks = marksOf(message);
  if (message === pending.review)
    return [[values.context_version, contextOf(values)], () => reviewCard(conversation)];
  if (message === pending.offer) return ["offer", () => suggestionCard(conversation)];
  if (marks.suggestion_id) {
    return [
      values.suggestion?.id === marks.suggestion_id,
      () => pastSuggestion(marks.suggestion_id, values.events),
    ];
  }
  if (marks.kind === "review") {
    const then = () => values.events.findLast((event) => event.type === "context" && event.turn <= turn);
    return ["reviewed", () => then() && contextLine(then().data.context)];
  }
  return [null, () => marks.hint && h("div.notes", {}, prose(textOf(message).slice(bodyOf(message).length)))];
}

function said(message, text, citations, card) {
  const attributes = { "aria-label": "Segue", "data-kind": marksOf(message).kind };
  return h("article.turn.ai", attributes, text.trim() && prose(text, citations, openQuote), card);
}
