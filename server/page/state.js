// What follows from a thread's state, as in state/thread.py and state/messages.py.

const RECORDS = ["messages", "events", "artifacts"];

export const EMPTY = { messages: [], events: [], artifacts: [] };

export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join(
    "",
  );

/** Folds in one step's update. Records merge by id, so a replayed stream changes nothing. */
export function withUpdate(values, update) {
  const merged = { ...values, ...update };
  for (const key of RECORDS) {
    const records = [...values[key], ...(update?.[key] ?? [])];
    merged[key] = [...new Map(records.map((record) => [record.id, record])).values()];
  }
  return merged;
}

export function statusOf(values) {
  if (values.context_version && values.approved_version !== values.context_version) return "awaiting_review";
  return values.suggestion ? "awaiting_confirmation" : "ready";
}

export function contextOf(values) {
  if (!values.context_version) return null;
  return {
    domain: values.project_domain,
    intent: values.project_intent,
    complexity: values.project_complexity,
    entities: values.detected_entities ?? [],
  };
}

export function titleOf(values) {
  const opening = values.project_context?.kept ?? values.project_context;
  const first = values.messages?.[0];
  return (values.profile?.name || opening || (first && textOf(first)) || "").slice(0, 200);
}

export const handleOf = (id, values) => `${values.profile?.session_type ?? "development"}_${id.slice(0, 8)}`;

export const marksOf = (message) => message.additional_kwargs?.segue ?? {};

export function textOf({ content }) {
  if (!Array.isArray(content)) return content ?? "";
  return content
    .map((block) => (typeof block === "string" ? block : block.type === "text" ? block.text : ""))
    .join("");
}

/** The text without its card. `card_at` counts code points, where a string's own indexes count UTF-16 units. */
export function bodyOf(message) {
  const { card_at } = marksOf(message);
  return Number.isInteger(card_at) ? [...textOf(message)].slice(0, card_at).join("") : textOf(message);
}

/** The step at which a turn stopped, if it did. A pause for review is not a stop. */
export function unfinishedIn(tasks) {
  const task = tasks.find((each) => each.error) ?? tasks.find((each) => each.name !== "review_context");
  if (!task) return null;
  const error = task.error ? String(task.error) : "";
  // The server gives the exception's repr, and a cancelled step has one too.
  const reason = /^(CancelledError|UserInterrupt)\b/.test(error)
    ? ""
    : error.replace(/^\w+\((['"])(.*)\1\)$/s, "$2");
  return { step: task.name, error: reason.replace(/\\(['"\\])/g, "$1") };
}

/** The run that made an artifact: its `started` event and the steps that it reported. */
export function runOf(artifact, events) {
  const end = events.findIndex(
    (event) => event.type === "completed" && event.data.artifact_id === artifact.id,
  );
  const start = events.findLastIndex((event, index) => index < end && event.type === "started");
  if (start < 0) return null;
  const progress = events.slice(start, end).filter((event) => event.type === "progress");
  return { started: events[start], steps: progress.map((event) => event.data.text) };
}
