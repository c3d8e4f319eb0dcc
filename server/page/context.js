// The project context: in the masthead, on the review card, and in the sheet that corrects it later.

import { byId, h, openSheet, reconcile } from "./dom.js";
import { contextOf, statusOf } from "./state.js";
import { CONTEXT_VALUES, label } from "./vocabulary.js";

const FIELDS = Object.keys(CONTEXT_VALUES);

export function contextLine(context) {
  const fact = (name, value) =>
    h(`div.${name}`, {}, h("dt", {}, label(name)), h("dd", { title: value }, value));
  return h(
    "dl.facts",
    {},
    FIELDS.map((field) => fact(field, label(context[field]))),
    context.entities.length && fact("entities", context.entities.join(", ")),
  );
}

export function showContext(conversation) {
  const context = contextOf(conversation.values);
  const approved = statusOf(conversation.values) !== "awaiting_review";
  const onclick = () => conversation.busy || openCorrection(conversation, context);
  const parts = [
    [approved, () => (approved ? h("span.badge", {}, "Approved") : h("span.badge.waiting", {}, "In review"))],
    [context, () => contextLine(context)],
  ];
  if (approved) {
    const draw = () => h("button.quiet.acts", { "aria-label": "Edit the context", onclick }, "Edit");
    parts.push([["edit", context], draw]);
  }
  reconcile(byId("context"), context ? parts : []);
}

export function reviewCard(conversation) {
  const context = contextOf(conversation.values);
  const marks = { context_version: conversation.values.context_version };
  const submit = h("button.primary.acts", {}, "Approve");
  const undo = h("button.quiet", { type: "reset", hidden: true }, "Undo");
  const form = contextForm(
    context,
    [submit, undo, h("span.aside", {}, "or reply in your own words")],
    (changes) => conversation.send(changes ? `refine: ${changes}` : "approve", { marks }),
  );
  const offer = (edited) => {
    submit.textContent = edited ? "Apply changes" : "Approve";
    undo.hidden = !edited;
  };
  form.oninput = () => offer(changesIn(form, context));
  form.onreset = () => {
    submit.focus();
    offer(false);
  };
  return h(
    "section.card.review",
    { "aria-label": "Review the context" },
    h("p.eyebrow", {}, "Your review"),
    h("h2", {}, "Is this the project?"),
    form,
  );
}

function openCorrection(conversation, context) {
  const form = contextForm(context, [h("button.primary.acts", {}, "Save")], (changes) => {
    if (conversation.busy) return;
    byId("sheet").close();
    if (changes) conversation.send(`correction: ${changes}`);
  });
  openSheet("Correct the context", form);
}

function contextForm(context, actions, submit) {
  const choice = (field) =>
    h(
      "select",
      { name: field, "aria-label": label(field) },
      CONTEXT_VALUES[field].map((value) =>
        h("option", { value, selected: value === context[field] }, label(value)),
      ),
    );
  const entities = h("input", {
    name: "entities",
    value: context.entities.join(", "),
    placeholder: "Key terms, with commas between them",
    autocomplete: "off",
    maxlength: 1000,
    pattern: "[^=]*",
    title: "Key terms, with commas between them and no equals sign",
  });
  const form = h(
    "form.fields",
    {},
    FIELDS.map((field) => h("label", {}, label(field), choice(field))),
    h("label.wide", {}, "Entities", entities),
    h("div.actions.wide", {}, actions),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(changesIn(form, context));
  };
  return form;
}

/** The edited fields as `domain=web, entities=a, b`, which the graph applies with no model call. */
function changesIn(form, context) {
  const terms = (text) =>
    text
      .split(",")
      .map((term) => term.trim())
      .filter(Boolean)
      .join(", ");
  const before = { ...context, entities: terms(context.entities.join(",")) };
  const now = { ...Object.fromEntries(new FormData(form)), entities: terms(form.elements.entities.value) };
  return Object.entries(now)
    .filter(([field, value]) => value !== before[field])
    .map(([field, value]) => `${field}=${value}`)
    .join(", ");
}
