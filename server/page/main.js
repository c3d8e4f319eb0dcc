// Ties the page together: which thread is open, when to draw, and when to ask the server again.

import { Refused, Unreachable } from "./api.js";
import { offerFocus, showComposer } from "./composer.js";
import { showContext } from "./context.js";
import { Conversation } from "./conversation.js";
import { byId, setText } from "./dom.js";
import { takeTokenFromAddress } from "./sign-in.js";
import { handleOf, statusOf, titleOf } from "./state.js";
import { lengthenList, loadThreads, showThreads } from "./thread-list.js";
import { showTranscript } from "./transcript.js";

const POLL_MS = 3000;
const ENDINGS = {
  awaiting_review: "The context awaits your review.",
  awaiting_confirmation: "Segue has replied, and suggests a specialist.",
  ready: "Segue has replied.",
};

let conversation = null;
let listOffline = false;
let seenStamp = null;
let wasRunning = false;
let frame = 0;

function openFromAddress() {
  takeTokenFromAddress();
  conversation?.close();
  const opened = new Conversation(new URLSearchParams(location.hash.slice(1)).get("thread"));
  conversation = opened;
  opened.addEventListener("change", drawSoon);
  opened.addEventListener("created", () => {
    if (opened === conversation) history.replaceState(null, "", `#thread=${opened.id}`);
  });
  wasRunning = false;
  opened.refresh();
  byId("context").replaceChildren();
  byId("sheet").close();
  draw();
  offerFocus();
}

function drawSoon() {
  frame ||= requestAnimationFrame(draw);
}

function draw() {
  frame = 0;
  const { id, values, run, busy, loaded, offline } = conversation;
  const focused = document.activeElement;
  const title = titleOf(values) || (loaded ? "New thread" : "");
  document.title = titleOf(values) ? `${title.slice(0, 60)} · Segue` : "Segue";
  setText(byId("title"), title);
  setText(byId("handle"), id && values.context_version ? handleOf(id, values) : "");
  byId("welcome").hidden = !loaded || values.messages.length > 0;
  byId("offline").hidden = !offline && !listOffline;
  showContext(conversation);
  showComposer(conversation);
  showTranscript(conversation);
  showThreads(conversation);
  // Not `disabled`, which would throw the keyboard's focus off a button as soon as it is pressed.
  for (const button of document.querySelectorAll(".acts, #send")) button.setAttribute("aria-disabled", busy);
  if (!focused.isConnected || focused.hidden) recoverFocus(focused);

  if (run)
    setText(
      byId("announcer"),
      run.steps.length ? `Step ${run.steps.length}: ${run.steps.at(-1)}` : "Working",
    );
  else if (wasRunning) {
    setText(
      byId("announcer"),
      conversation.unfinished ? "Stopped before the end." : ENDINGS[statusOf(values)],
    );
    poll();
  }
  wasRunning = Boolean(run);
}

/** A card that is answered goes away, and the focus must not fall to the top of the page. */
function recoverFocus(lost) {
  const approve = lost.closest(".review") && document.querySelector(".review .primary");
  if (approve) approve.focus();
  else offerFocus();
}

/** Brings in what a terminal or another browser has done, and notices when the server is back. */
async function poll() {
  try {
    const stamp = (await loadThreads()).get(conversation.id)?.stamp;
    const isStale = stamp !== seenStamp || listOffline || conversation.offline || !conversation.loaded;
    if (!conversation.run) {
      seenStamp = stamp;
      if (isStale || conversation.unfinished) conversation.refresh();
    }
    listOffline = false;
  } catch (error) {
    if (error instanceof Unreachable) listOffline = true;
    else if (error instanceof Refused) conversation.problem = error.message;
    else reportError(error);
  }
  drawSoon();
}

async function keepPolling() {
  if (!document.hidden) await poll();
  setTimeout(keepPolling, POLL_MS);
}

addEventListener("hashchange", openFromAddress);
document.addEventListener("visibilitychange", () => document.hidden || poll());
byId("sidebar").onclick = ({ target }) => {
  if (target.closest("a")) byId("sidebar").togglePopover(false);
};
byId("older").onclick = () => {
  lengthenList();
  poll();
};

openFromAddress();
keepPolling();
