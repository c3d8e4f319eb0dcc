// The closed sets of state/vocabulary.py, and the wording of state/specialists.py. A test keeps them in step.

export const CONTEXT_VALUES = {
  domain: ["ai", "web", "api", "data", "mobile", "devops", "security", "game", "other"],
  intent: ["new_feature", "bug_fix", "refactor", "docs", "question", "other"],
  complexity: ["simple", "medium", "complex"],
};
export const AGENTS = ["research", "critique", "brief"];
export const FEEDBACK = ["helpful", "not_needed", "wrong_agent", "too_early", "too_late"];
export const PURPOSE = {
  research: "search the sources, read the best of them in full, and write a report with checked quotes",
  critique: "list the assumptions, rank the risks, argue the other side and suggest cheap tests",
  brief: "weigh the options and write a decision record with a recommendation and next steps",
};

const SPELLINGS = { ai: "AI", api: "API", devops: "DevOps" };

export function label(value) {
  const text = String(value ?? "").replaceAll("_", " ");
  return Object.hasOwn(SPELLINGS, text) ? SPELLINGS[text] : text.charAt(0).toUpperCase() + text.slice(1);
}

/** Starts with a capital, unless the first word has its own spelling, as gRPC does. */
export const headline = (text) => text.replace(/^\p{Ll}(?=\p{Ll}*(\s|$))/u, (first) => first.toUpperCase());
