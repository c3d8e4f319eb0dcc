// The open thread: sends to it, follows its run, and catches up after a reload or an outage.

import * as api from "./api.js";
import { Draft } from "./draft.js";
import { EMPTY, newId, textOf, unfinishedIn, withUpdate } from "./state.js";

const REJOIN_MS = 150;

export class Conversation extends EventTarget {
  values = EMPTY;
  /** The run in progress: `{id, reply, steps, seen, cancelled, error}`. */
  run = null;
  unfinished = null;
  problem = "";
  offline = false;
  missing = false;

  #closed = new AbortController();
  #queue = Promise.resolve();
  #acting = false;

  /** Without an id, the first message creates the thread. */
  constructor(id) {
    super();
    this.id = id;
    this.loaded = !id;
    this.draft = new Draft(id);
  }

  get busy() {
    return this.#acting || this.run !== null || !this.loaded;
  }

  close() {
    this.#closed.abort();
  }

  refresh() {
    return this.#inTurn(async () => {});
  }

  send(content, { marks, typed = false } = {}) {
    if (this.busy) return;
    const message = this.draft.post(content, typed);
    this.values = withUpdate(this.values, { messages: [{ ...message, type: "human" }] });
    this.#start({ role: "user", ...message, ...(marks && { additional_kwargs: { segue: marks } }) });
  }

  resume() {
    if (!this.busy) this.#start(null);
  }

  async cancel() {
    const run = this.run;
    if (!run) return;
    run.cancelled = true;
    this.#changed();
    // A run that has no id yet is cancelled by `#start`. One that is refused has ended by itself.
    if (run.id) await api.cancelRun(this.id, run.id).catch(() => (run.cancelled = false));
  }

  giveFeedback({ agent, data }, feedback) {
    if (this.busy) return;
    const facts = { suggestion_id: data.suggestion_id, feedback };
    const at = new Date().toISOString().replace("Z", "+00:00");
    const event = { id: newId(), type: "feedback", turn: this.values.turn.number, at, agent, data: facts };
    this.#act(() => api.addEvent(this.id, event));
  }

  #start(message) {
    const run = newRun(null);
    this.run = run;
    this.#act(async () => {
      if (!this.id) {
        this.id = await api.createThread();
        this.draft.moveTo(this.id);
        this.dispatchEvent(new Event("created"));
      }
      run.id = await api.startRun(this.id, message);
      if (run.cancelled) await this.cancel();
      await this.#follow();
    });
  }

  #act(action) {
    this.#acting = true;
    this.problem = "";
    this.#changed();
    this.#inTurn(async () => {
      try {
        await action();
      } catch (error) {
        if (error instanceof api.Refused) this.problem = error.message;
        else if (!(error instanceof api.Unreachable)) throw error;
      } finally {
        this.#acting = false;
      }
    });
  }

  /** One thing at a time, so that an old reading of the state can't land on a newer one. */
  #inTurn(action) {
    const done = this.#queue.then(action).then(() => this.#catchUp());
    this.#queue = done.catch(reportError);
    return this.#queue;
  }

  async #catchUp() {
    try {
      while (!this.#closed.signal.aborted && !this.#acting && (await this.#read())) {
        this.#changed();
        await this.#follow();
        await new Promise((resolve) => setTimeout(resolve, REJOIN_MS));
      }
    } catch (error) {
      if (error instanceof api.Unreachable) this.offline = true;
      else if (!(error instanceof api.Refused)) throw error;
      else if (!this.loaded && [404, 422].includes(error.status)) this.missing = true;
      else this.problem = error.message;
      if (!this.#closed.signal.aborted && !this.#acting) this.#withdraw();
    }
    this.#changed();
  }

  /** Loads the state, and says whether a run is in progress. */
  async #read() {
    const id = this.id && (await api.activeRun(this.id));
    const state = this.id ? await api.getState(this.id) : { tasks: [] };
    if (this.#acting) return false;
    this.values = { ...EMPTY, ...state.values };
    this.unfinished = unfinishedIn(state.tasks);
    // A failed step's own error names the cause, where the stream's may only say that there was one.
    if (!id && this.run?.error && !this.unfinished?.error) this.problem = this.run.error;
    if (id !== this.run?.id || !id) this.run = id ? newRun(id) : null;
    [this.loaded, this.offline, this.missing] = [true, false, false];

    this.draft.settle(this.values.messages);
    const posted = this.draft.posted;
    if (posted && id) this.values = withUpdate(this.values, { messages: [{ ...posted, type: "human" }] });
    else if (posted) {
      this.draft.takeBack();
      this.problem ||= "That was not sent. Try again.";
    }
    return Boolean(id);
  }

  /** With the server out of reach, a message that no run has taken goes back to the box. */
  #withdraw() {
    const posted = this.draft.posted;
    if (posted && this.run && !this.run.id) {
      this.values = { ...this.values, messages: this.values.messages.filter(({ id }) => id !== posted.id) };
      this.draft.takeBack();
    }
    this.run = null;
  }

  async #follow() {
    const run = this.run;
    for await (const { type, id, data } of api.runEvents(this.id, run.id, this.#closed.signal)) {
      // An event can come both replayed and live, and those of one millisecond share an id.
      const event = `${id} ${JSON.stringify(data)}`;
      if (run.seen.has(event)) continue;
      run.seen.add(event);
      if (type === "updates") this.#takeUpdates(data);
      else if (type === "messages" && data[0].type === "AIMessageChunk") takeToken(run, data[0]);
      else if (type === "custom" && data.type === "progress") run.steps.push(data.data.text);
      else if (type === "error" && !run.cancelled) run.error = data.message;
      this.#changed();
    }
  }

  #takeUpdates(updates) {
    for (const [step, update] of Object.entries(updates ?? {})) {
      if (step.startsWith("__")) continue;
      this.values = withUpdate(this.values, update);
      if (update?.messages?.some((message) => message.type === "ai")) this.run.reply = null;
    }
  }

  #changed() {
    if (!this.#closed.signal.aborted) this.dispatchEvent(new Event("change"));
  }
}

const newRun = (id) => ({ id, reply: null, steps: [], seen: new Set() });

function takeToken(run, chunk) {
  const before = run.reply?.id === chunk.id ? run.reply.text : "";
  run.reply = { id: chunk.id, text: before + textOf(chunk) };
}
