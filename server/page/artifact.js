// A specialist's result: it folds, downloads, lists its sources and takes feedback.

import { openQuote, sourceList } from "./citations.js";
import { h } from "./dom.js";
import { prose } from "./markdown.js";
import { runOf } from "./state.js";
import { FEEDBACK, label } from "./vocabulary.js";

const APPENDIX = "\n\n---\n\n";

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function artifactCard(artifact, conversation) {
  const { body, notes } = takeApart(artifact.markdown);
  const run = runOf(artifact, conversation.values.events);
  const facts = [
    artifact.version > 1 && `version ${artifact.version}`,
    artifact.abstained && "no evidence found",
    artifact.partial && "partial",
    artifact.citations.length && count(artifact.citations.length, "citation"),
  ];
  const steps = run?.steps ?? [];
  return h(
    "details.card.artifact",
    { "data-agent": artifact.kind, open: artifact.id === conversation.values.artifacts.at(-1).id },
    h(
      "summary",
      {},
      h("span.eyebrow", {}, label(artifact.kind), h("span.aside", {}, facts.filter(Boolean).join(" · "))),
      h("h2", {}, artifact.title.replace(`${label(artifact.kind)}: `, "")),
      h("span.gist", {}, artifact.summary),
    ),
    prose(body, artifact.citations, openQuote),
    artifact.citations.length && sourceList(artifact.citations),
    notes && h("details.trail.notes", { open: true }, h("summary", {}, "Notes"), prose(notes)),
    steps.length &&
      h(
        "details.trail",
        {},
        h("summary", {}, `How it got here: ${count(steps.length, "step")}`),
        h(
          "ol.steps",
          {},
          steps.map((step) => h("li", {}, step)),
        ),
      ),
    h(
      "footer",
      {},
      h("button", { onclick: () => download(artifact) }, "Download"),
      run && feedback(run.started, conversation),
    ),
  );
}

/** Marks the stored verdicts without drawing the cards again. */
export function showFeedback(root, events) {
  for (const button of root.querySelectorAll("[data-verdict]")) {
    const { run, verdict } = button.dataset;
    const given = events.findLast((event) => event.type === "feedback" && event.data.suggestion_id === run);
    button.setAttribute("aria-pressed", given?.data.feedback === verdict);
  }
}

function feedback(started, conversation) {
  const choice = (verdict) =>
    h(
      "button.quiet.acts",
      {
        "data-run": started.data.suggestion_id,
        "data-verdict": verdict,
        onclick: () => conversation.giveFeedback(started, verdict),
      },
      label(verdict),
    );
  return h("div.feedback", { role: "group", "aria-label": "Feedback on this run" }, FEEDBACK.map(choice));
}

/** The layout is that of nodes/grounding/report.py. The card draws the title and the sources itself. */
function takeApart(markdown) {
  const text = markdown.replace(/^# .*/, "");
  const at = text.lastIndexOf(APPENDIX);
  const appendix = at < 0 ? "" : text.slice(at + APPENDIX.length);
  if (!/^## (Sources|Notes)\n/.test(appendix)) return { body: text, notes: "" };
  return { body: text.slice(0, at), notes: `\n${appendix}`.split("\n## Notes\n")[1] ?? "" };
}

function download({ kind, title, markdown }) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
  h("a", { href, download: `${[kind, ...words.slice(0, 8)].join("-")}.md` }).click();
  URL.revokeObjectURL(href);
}
