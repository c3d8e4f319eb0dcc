// The access token. It lives in this tab's session storage, and never stays in the address.

import { byId } from "./dom.js";

const KEY = "segue.token";
const dialog = byId("sign-in");
const form = dialog.querySelector("form");

export function authorization() {
  const token = sessionStorage.getItem(KEY);
  // A header can't carry other characters, and `fetch` would fail as if the server were down.
  return token && /^[ -~]+$/.test(token) ? { Authorization: `Bearer ${token}` } : {};
}

export function takeTokenFromAddress() {
  // URLSearchParams would read the plus signs of a base64 token as spaces.
  const fragment = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  if (!fragment.has("token")) return;
  sessionStorage.setItem(KEY, fragment.get("token"));
  fragment.delete("token");
  history.replaceState(null, "", `#${fragment}`);
  dialog.close();
}

/** Resolves when there is another token to try. */
export function signIn() {
  if (!dialog.open) {
    byId("sign-in-note").textContent = sessionStorage.getItem(KEY)
      ? "The server did not accept that token."
      : "This server asks for an access token.";
    form.reset();
    dialog.showModal();
  }
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

form.onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem(KEY, form.elements.token.value.trim());
  dialog.close();
};
