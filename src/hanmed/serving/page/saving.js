// Saves a batch's records, and takes changes back. Nothing that was refused passes unseen.

import { call } from "./api.js";
import { refuse } from "./notices.js";

export class Saver {
  #pending = 0;

  constructor({ path, memory, signal, refresh }) {
    Object.assign(this, { path, memory, refresh });
    addEventListener("beforeunload", (event) => this.#pending && event.preventDefault(), { signal });
  }

  #forget(number) {
    this.memory.history = this.memory.history.filter((step) => step.number !== number);
  }

  // Resolves to the record as it is now stored, and to null if the change was refused.
  async #put(number, state) {
    this.#pending += 1;
    try {
      const saved = await call("PUT", `${this.path}/records/${number}`, state);
      this.memory.revisions[number] = saved.revision;
      return saved;
    } catch (error) {
      if (error.status === 409) this.#forget(number);
      refuse(error.said);
      return null;
    } finally {
      this.#pending -= 1;
      this.memory.keep();
      this.refresh();
    }
  }

  async save({ number, reading, revision, edits, reviewed }, change) {
    // If another window saved in between, undoing past this point would undo its work unseen.
    if (revision !== this.memory.revisions[number]) this.#forget(number);
    const saved = await this.#put(number, { reading, revision, edits, reviewed, ...change });
    if (saved) this.memory.history.push({ number, before: { reading, edits, reviewed } });
    this.memory.keep();
    return saved;
  }

  // Resolves to the number of the record that it was about.
  async undo() {
    const { number, before } = this.memory.history.pop();
    await this.#put(number, { ...before, revision: this.memory.revisions[number] });
    return number;
  }
}
