/*
 * This tab's copy of a draft, kept in step with the site's. Each file has the `text` that is being edited, and the text
 * that was `saved` at its `revision`. If the site's file changes while those two differ, the file has a `conflict`, and
 * is not saved until the person has chosen. Text that the site does not have yet waits in sessionStorage.
 */
import { ask } from "./requests.js";

const NEW = 0;
const SAVE_AFTER_MS = 500;

export class Draft {
  files = new Map();
  /** The site's latest account of the draft. */
  state = null;
  /** Why the last call failed. */
  trouble = "";
  #queue = Promise.resolve();
  #timer;

  constructor(address, changed) {
    this.address = address;
    this.changed = changed;
    for (const file of JSON.parse(sessionStorage.getItem(address)) ?? []) this.files.set(file.path, { ...file, saved: null, isText: true });
  }

  get unsaved() {
    return [...this.files.values()].filter((file) => file.text !== file.saved);
  }

  edit(file, text) {
    file.text = text;
    file.refusal = "";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.sync(), SAVE_AFTER_MS);
    this.#tell();
  }

  /** Saves what it can, and hears of others' changes. Resolves to whether the site has all of this tab's text. */
  sync() {
    return this.#inTurn(async () => {
      const due = this.state ? this.unsaved.filter((file) => !file.conflict && !file.refusal) : [];
      if (!due.length) await this.#call();
      for (const file of due) await this.#save(file);
      return !this.unsaved.length;
    }).catch(() => false);
  }

  /** These three resolve to the site's answer, which has a `path` or an `error`. */
  add(path, text = "") {
    return this.#change({ action: "save", path, text, revision: NEW });
  }

  async rename(file, path) {
    await this.sync();
    if (file.text !== file.saved) return { error: `${file.path} has changes that are not saved. Settle those first.` };
    return this.#change({ action: "rename", path: file.path, new_path: path, revision: file.revision });
  }

  /** `revision` is the one that the person had before them when they were asked. */
  async delete(file, revision) {
    const answer = await this.#change({ action: "delete", path: file.path, revision });
    if (!answer.error) this.files.delete(file.path);
    this.#tell();
    return answer;
  }

  keepMine(file) {
    Object.assign(file, { revision: file.conflict.revision, saved: file.conflict.text, conflict: null });
    return this.sync();
  }

  takeTheirs(file) {
    if (file.conflict.revision === NEW) this.files.delete(file.path);
    else adopt(file, file.conflict);
    this.#tell();
  }

  async keepBoth(file) {
    let copy = `${file.path}.mine`;
    for (let number = 2; this.files.has(copy); number += 1) copy = `${file.path}.mine-${number}`;
    const answer = await this.add(copy, file.text);
    if (!answer.error && file.conflict) this.takeTheirs(file);
    return answer;
  }

  #change(body) {
    return this.#inTurn(() => this.#call(body)).catch((error) => ({ error: error.message }));
  }

  async #save(file) {
    if (file.conflict) return;
    file.sent = file.text;
    this.#tell();
    const answer = await this.#call({ action: "save", path: file.path, text: file.sent, revision: file.revision });
    if (answer.error && !file.conflict && !answer.state.unpacking && file.text === file.sent) file.refusal = answer.error;
    this.#tell();
  }

  #inTurn(work) {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #call(body) {
    try {
      const answer = await (await ask(`${this.address}?since=${this.state?.revision ?? 0}`, body)).json();
      this.trouble = "";
      this.#merge(answer.state);
      return answer;
    } catch (error) {
      this.trouble = error.message;
      throw error;
    } finally {
      this.#tell();
    }
  }

  #merge(state) {
    this.state = state;
    for (const theirs of state.files) {
      const file = this.files.get(theirs.path);
      if (!file) this.files.set(theirs.path, adopt({ path: theirs.path }, theirs));
      else if (theirs.revision !== file.conflict?.revision) reconcile(file, theirs);
    }
    const paths = new Set(state.files.map((file) => file.path));
    for (const file of this.files.values()) {
      if (paths.has(file.path) || file.revision === NEW) continue;
      if (file.text === file.saved) this.files.delete(file.path);
      else file.conflict = { revision: NEW, text: null };
    }
  }

  #tell() {
    const waiting = this.unsaved.map(({ path, revision, text, sent }) => ({ path, revision, text, sent }));
    try {
      sessionStorage.setItem(this.address, JSON.stringify(waiting));
    } catch {
      // It is full. An older copy must not come back in place of this one, and the page warns before it is left.
      sessionStorage.removeItem(this.address);
    }
    this.changed();
  }
}

function adopt(file, theirs) {
  const { revision, text, size } = theirs;
  return Object.assign(file, { revision, text, size, saved: text, isText: theirs.is_text, sent: undefined, conflict: null, refusal: "" });
}

function reconcile(file, theirs) {
  if (theirs.revision === file.revision) {
    file.saved ??= theirs.text;
  } else if (theirs.is_text && [file.text, file.sent, file.saved].includes(theirs.text)) {
    Object.assign(file, { revision: theirs.revision, saved: theirs.text, sent: undefined, conflict: null });
  } else if (file.text === file.saved) {
    adopt(file, theirs).news = `${theirs.changed_by || "Somebody"} changed ${file.path} in another window.`;
  } else {
    file.conflict = theirs;
  }
}
