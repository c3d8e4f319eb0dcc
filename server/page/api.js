// The calls of LangGraph's standard server API that the page makes.

import { authorization, signIn } from "./sign-in.js";

const GRAPH = "segue_chat";

/** The server answered, and said no. */
export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The server did not answer, or stopped halfway. */
export class Unreachable extends Error {}

function unreachable(cause) {
  throw new Unreachable("The server can't be reached.", { cause });
}

async function request(path, { body, headers, signal } = {}) {
  for (;;) {
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { ...(body && { "Content-Type": "application/json" }), ...authorization(), ...headers },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal,
    }).catch(unreachable);
    if (response.ok) return response;
    if ([502, 503, 504].includes(response.status)) unreachable();
    if (response.status !== 401) throw await refusal(response);
    await signIn();
  }
}

async function refusal(response) {
  const said = await response.json().catch(() => null);
  const reason = [said?.detail, said?.message].find((text) => typeof text === "string");
  return new Refused(response.status, reason ?? `The server answered with status ${response.status}.`);
}

const json = async (path, options) => (await request(path, options)).json().catch(unreachable);
const threadPath = (id) => `/threads/${encodeURIComponent(id)}`;

// Without this, every poll would bring every transcript. Aegra refuses it, and never lists values.
let select = ["thread_id", "updated_at", "status"];

export async function searchThreads(filter) {
  const body = { sort_by: "updated_at", sort_order: "desc", select, ...filter };
  try {
    return await json("/threads/search", { body });
  } catch (error) {
    if (error.status !== 422 || !body.select) throw error;
    select = undefined;
    return searchThreads(filter);
  }
}

export async function createThread() {
  return (await json("/threads", { body: { metadata: { graph_id: GRAPH } } })).thread_id;
}

export function getState(thread) {
  return json(`${threadPath(thread)}/state`);
}

export function addEvent(thread, event) {
  return json(`${threadPath(thread)}/state`, { body: { values: { events: [event] }, as_node: "receive" } });
}

export async function activeRun(thread) {
  const runs = await json(`${threadPath(thread)}/runs`);
  return runs.findLast((run) => ["pending", "running"].includes(run.status))?.run_id;
}

/** With no message, the run continues an unfinished turn. */
export async function startRun(thread, message) {
  const body = {
    assistant_id: GRAPH,
    // Aegra takes an empty input only beside a checkpoint. This one means "the latest".
    ...(message ? { input: { messages: [message] } } : { input: null, checkpoint: { checkpoint_ns: "" } }),
    stream_mode: ["updates", "messages-tuple", "custom"],
    stream_resumable: true,
    multitask_strategy: "reject",
    durability: "sync",
  };
  return (await json(`${threadPath(thread)}/runs`, { body })).run_id;
}

export function cancelRun(thread, run) {
  return request(`${threadPath(thread)}/runs/${run}/cancel?action=interrupt`, { body: {} });
}

/** A run's server-sent events, from its first. EventSource can't send a token. */
export async function* runEvents(thread, run, signal) {
  const headers = { "Last-Event-ID": "-1" };
  const response = await request(`${threadPath(thread)}/runs/${run}/stream`, { headers, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return;
    const blocks = (rest + value).split(/\r?\n\r?\n/);
    rest = blocks.pop();
    for (const block of blocks) {
      const lines = block.split(/\r?\n/);
      const field = (name) =>
        lines.filter((line) => line.startsWith(`${name}:`)).map((line) => line.slice(name.length + 1).trim());
      const data = field("data").join("\n");
      if (data) yield { type: field("event")[0], id: field("id")[0], data: JSON.parse(data) };
    }
  }
}
