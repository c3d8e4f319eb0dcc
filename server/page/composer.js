// The message box.

import { specialistAtWork } from "./activity.js";
import { byId, h, setText } from "./dom.js";
import { statusOf } from "./state.js";
import { AGENTS } from "./vocabulary.js";

const MAX_MESSAGE_CHARS = 200_000;
const TOO_LONG = `That is over the limit of ${MAX_MESSAGE_CHARS.toLocaleString("en")} characters. Shorten it.`;
const PROMPTS = {
  awaiting_review: "Approve, or say what to change",
  awaiting_confirmation: "Say yes or no, ask about it, or carry on",
  ready: "Ask, or think out loud",
};
const COMMAND = new RegExp(`^/(${AGENTS.join("|")})\\b\\s*`);

const form = byId("composer");
const box = byId("message");
const hasKeyboard = matchMedia("(pointer: fine)");
let conversation = null;

export function showComposer(current) {
  conversation = current;
  const { values, run, draft, problem, missing } = conversation;
  const hasContext = Boolean(values.context_version);
  if (box.value !== draft.text) {
    box.value = draft.text;
    fit();
  }
  box.placeholder = hasContext ? PROMPTS[statusOf(values)] : "Describe your project";
  form.querySelector(".box").hidden = missing;
  byId("commands").hidden = !hasContext || statusOf(values) === "awaiting_review";
  byId("cancel").hidden = !run || Boolean(specialistAtWork(conversation));
  const said = missing ? "This server has no such thread. Choose another, or start a new one." : problem;
  setText(byId("problem"), said);
  byId("problem").hidden = !said;
}

/** Not on a touch screen, where it would bring up the keyboard over the reply. */
export function offerFocus() {
  if (hasKeyboard.matches) box.focus();
}

function fit() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

function keep() {
  conversation.draft.text = box.value;
  fit();
}

box.oninput = keep;

box.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
};

form.onsubmit = (event) => {
  event.preventDefault();
  const text = box.value.trim();
  if (text.length > MAX_MESSAGE_CHARS && [...text].length > MAX_MESSAGE_CHARS) {
    conversation.problem = TOO_LONG;
  } else if (text) {
    // A typed approval, like the button, is for the version on screen and no later one.
    const { values } = conversation;
    const marks = statusOf(values) === "awaiting_review" && { context_version: values.context_version };
    conversation.send(text, { marks, typed: true });
  }
  showComposer(conversation);
};

byId("cancel").onclick = () => conversation.cancel();
byId("skip").onclick = () => box.focus();

for (const agent of AGENTS) {
  const onclick = () => {
    box.value = `/${agent} ${box.value.replace(COMMAND, "")}`;
    keep();
    box.focus();
  };
  byId("commands").append(h("button.quiet", { type: "button", "data-agent": agent, onclick }, `/${agent}`));
}
