// The list of threads, with those that wait for the user on top.

import * as api from "./api.js";
import { byId, h, reconcile } from "./dom.js";
import { contextOf, statusOf, titleOf } from "./state.js";
import { label } from "./vocabulary.js";

const PAGE = 30;
const GROUPS = {
  awaiting_review: "Awaiting review",
  awaiting_confirmation: "Suggestion waiting",
  ready: "Recent",
};
const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
];

let rows = new Map();
let limit = PAGE;

/** Loads the list, and gives its rows by thread id. */
export async function loadThreads() {
  // A thread that awaits review is listed however old it is.
  const [recent, paused] = await Promise.all([
    api.searchThreads({ limit }),
    api.searchThreads({ limit, status: "interrupted" }),
  ]);
  const found = new Map([...recent, ...paused].map((thread) => [thread.thread_id, thread]));
  const loaded = await Promise.all([...found.values()].map(rowOf));
  rows = new Map(loaded.map((row) => [row.id, row]));
  byId("older").hidden = recent.length < limit;
  return rows;
}

export function lengthenList() {
  limit += PAGE;
}

async function rowOf(thread) {
  const stamp = `${thread.updated_at} ${thread.status}`;
  if (rows.get(thread.thread_id)?.stamp === stamp) return rows.get(thread.thread_id);
  const values = await valuesOf(thread.thread_id);
  return {
    ...summary(values),
    id: thread.thread_id,
    updated: thread.updated_at,
    busy: thread.status === "busy",
    stamp,
  };
}

/** A thread that can't be read must not hide the others. */
async function valuesOf(id) {
  try {
    return (await api.getState(id)).values ?? {};
  } catch (error) {
    if (error instanceof api.Refused) return {};
    throw error;
  }
}

const summary = (values) => ({
  title: titleOf(values),
  status: statusOf(values),
  domain: contextOf(values)?.domain,
});

export function showThreads({ id, values, run, loaded }) {
  const current = (row) =>
    row.id === id && loaded ? { ...row, ...summary(values), busy: Boolean(run) } : row;
  const listed = [...rows.values()].map(current).filter((row) => row.title);
  const items = Object.entries(GROUPS).flatMap(([status, heading]) => {
    const members = listed.filter((row) => row.status === status).map(linkItem);
    return members.length ? [[status, () => h(`h2.${status}`, {}, heading)], ...members] : [];
  });
  reconcile(byId("threads"), items.length ? items : [["none", () => h("p.aside", {}, "No threads yet.")]]);
  for (const link of byId("threads").querySelectorAll("a")) {
    const row = listed.find((each) => each.id === link.dataset.id);
    link.setAttribute("aria-current", row.id === id && "page");
    link.lastChild.textContent = [label(row.domain), row.busy ? "working…" : ago(row.updated)]
      .filter(Boolean)
      .join(" · ");
  }
}

function linkItem({ id, title }) {
  const attributes = { href: `#thread=${encodeURIComponent(id)}`, "data-id": id };
  return [[id, title], () => h("a", attributes, h("b", {}, title), h("span"))];
}

function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const [unit, size] = UNITS.find(([, length]) => seconds >= length) ?? [];
  return unit ? `${Math.floor(seconds / size)} ${unit} ago` : "just now";
}
