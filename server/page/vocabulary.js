// The closed sets of state/vocabulary.py. A test keeps the two in step.

export const CONTEXT_VALUES = {
  domain: ["ai", "web", "api", "data", "mobile", "devops", "security", "game", "other"],
  intent: ["new_feature", "bug_fix", "refactor", "docs", "question", "other"],
  complexity: ["simple", "medium", "complex"],
};
export const AGENTS = ["research", "critique", "brief"];
export const FEEDBACK = ["helpful", "not_needed", "wrong_agent", "too_early", "too_late"];

const SPELLINGS = { ai: "AI", api: "API", devops: "DevOps" };

export function label(value) {
  const text = String(value ?? "").replaceAll("_", " ");
  return Object.hasOwn(SPELLINGS, text) ? SPELLINGS[text] : text.charAt(0).toUpperCase() + text.slice(1);
}
