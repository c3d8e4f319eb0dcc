// The end of the transcript: a reply as it streams, a specialist at work, or a turn that stopped.

import { h, reconcile } from "./dom.js";
import { prose } from "./markdown.js";
import { AGENTS, headline, label } from "./vocabulary.js";

/** The `started` event of the specialist that is at work. */
export function specialistAtWork({ run, values }) {
  const started = values.events.findLast((event) => event.type === "started");
  const { number, answered, query_id } = values.turn ?? {};
  const last = values.messages.at(-1);
  // Until `receive` has taken a new message, the turn in the state is still the one before it.
  const isCurrent = last?.id === query_id || values.turn?.review === "approve";
  return run && !answered && isCurrent && started?.turn === number ? started : null;
}

/** An item for `reconcile`, or null when the thread is at rest. */
export function activity(conversation) {
  const { run, unfinished, offline, values } = conversation;
  const started = specialistAtWork(conversation);
  if (started) return [["specialist", started.id], () => turn(progressCard(started, conversation))];
  if (run?.reply?.text && !values.messages.some(({ id }) => id === run.reply.id)) {
    return [["reply", run.reply.text], () => turn(prose(run.reply.text))];
  }
  if (run) return ["thinking", () => turn(h("p.thinking", {}, "Thinking…"))];
  return unfinished && !offline ? [["stopped", unfinished], () => stopped(conversation)] : null;
}

export function showSteps(root, run) {
  const list = root.querySelector(".working .steps");
  if (list)
    reconcile(
      list,
      run.steps.map((step, index) => [[index, step], () => h("li", {}, step)]),
    );
}

const turn = (content) => h("article.turn.ai.live", {}, content);

function progressCard({ agent, data }, conversation) {
  return h(
    "section.card.working",
    { "data-agent": agent, "aria-label": `${label(agent)} in progress` },
    h("p.eyebrow", {}, `${label(agent)} in progress`),
    h("h2", {}, headline(data.subject)),
    h("ol.steps"),
    h("div.actions", {}, h("button", { onclick: () => conversation.cancel() }, `Cancel ${agent}`)),
  );
}

function stopped(conversation) {
  const { step, error } = conversation.unfinished;
  const what = AGENTS.includes(step) ? `The ${step}` : "This turn";
  const card = h(
    `section.card.stopped${error ? ".failed" : ""}`,
    { "aria-label": "Unfinished turn" },
    h("p.eyebrow", {}, error ? `${what} failed` : `${what} has not finished`),
    h("p", {}, error || "It was stopped, or it is running in a terminal. Its finished steps are kept."),
    h(
      "div.actions",
      {},
      h("button.primary.acts", { onclick: () => conversation.resume() }, error ? "Try again" : "Continue"),
      h("span.aside", {}, "or send a new message"),
    ),
  );
  return h("article.turn.ai", {}, card);
}
