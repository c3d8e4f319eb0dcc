// What the user has written that the thread doesn't hold yet. It outlasts a reload.

import { newId } from "./state.js";

const keyOf = (thread) => `segue.draft.${thread ?? "new"}`;

export class Draft {
  #key;
  #saved;

  constructor(thread) {
    this.#key = keyOf(thread);
    this.#saved = JSON.parse(sessionStorage.getItem(this.#key)) ?? { text: "" };
  }

  /** The text in the message box. */
  get text() {
    return this.#saved.text;
  }

  set text(text) {
    this.#save({ text });
  }

  /** The message that is on its way. */
  get posted() {
    return this.#saved.posted;
  }

  /** A message that came back keeps its id, so it is answered once even if it had arrived after all. */
  post(content, typed) {
    const { returned, text } = this.#saved;
    const posted = { id: returned?.content === content ? returned.id : newId(), content };
    this.#save({ posted, typed, returned: null, text: typed ? "" : text });
    return posted;
  }

  /** Forgets whatever the thread turns out to hold. */
  settle(messages) {
    const { posted, returned, text } = this.#saved;
    const arrived = (sent) => sent && messages.some(({ id }) => id === sent.id);
    if (arrived(posted)) this.#save({ posted: null });
    if (arrived(returned)) this.#save({ returned: null, text: text === returned.content ? "" : text });
  }

  takeBack() {
    const { posted, typed, text } = this.#saved;
    const restored = typed ? [posted.content, text].filter(Boolean).join("\n\n") : text;
    this.#save({ posted: null, returned: posted, text: restored });
  }

  moveTo(thread) {
    sessionStorage.removeItem(this.#key);
    this.#key = keyOf(thread);
    this.#save({});
  }

  #save(changes) {
    Object.assign(this.#saved, changes);
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(this.#saved));
    } catch {
      // Storage is full. The draft still lasts as long as the page.
    }
  }
}
