// <file-field>: one of a tool's inputs. Files start uploading as soon as they are chosen.
// It sends a bubbling "files-changed" event whenever its files have changed and all have arrived.

import { discard, upload } from "./tus.js";
import { percent, size } from "./words.js";

class FileField extends HTMLElement {
  #entries = new Set();
  #queue = Promise.resolve(); // one file at a time, so that a batch leaves the page its connections

  connectedCallback() {
    this.picker = this.querySelector("input");
    const takePicked = () => {
      this.addFiles([...this.picker.files]);
      this.picker.value = "";
    };
    this.picker.addEventListener("change", takePicked);
    this.addEventListener("dragover", () => this.classList.add("dragging"));
    for (const name of ["dragleave", "drop"]) {
      this.addEventListener(name, () => this.classList.remove("dragging"));
    }
    for (const known of JSON.parse(this.querySelector("script").textContent)) this.addUpload(known);
    takePicked(); // on a slow connection, a file can be chosen before this script arrives
  }

  get name() {
    return this.dataset.name;
  }

  get isEmpty() {
    return this.#entries.size === 0;
  }

  get isSending() {
    return [...this.#entries].some((entry) => !entry.id && !entry.error);
  }

  /** Wait for the files to arrive, and return their upload ids. Throws if one did not. */
  async uploads() {
    while (this.isSending) await this.#queue;
    const failed = [...this.#entries].find((entry) => entry.error);
    if (failed) throw new Error(failed.error);
    return [...this.#entries].map((entry) => entry.id);
  }

  addFiles(files) {
    for (const file of this.picker.multiple ? files : files.slice(0, 1)) {
      const entry = this.#addRow(file.name, file.size);
      if (file.size > Number(this.dataset.maxBytes)) {
        this.#settle(entry, { error: `${file.name} ${this.dataset.tooLarge}` });
        continue;
      }
      entry.row.querySelector(".retry").onclick = () => this.#send(entry, file);
      this.#send(entry, file);
    }
  }

  /** Show a file that is on the server already. Removing it leaves it there for its own job. */
  addUpload({ upload: id, name, size_bytes }) {
    this.#settle(this.#addRow(name, size_bytes), { id });
  }

  clear() {
    for (const entry of this.#entries) this.#remove(entry);
  }

  #addRow(name, bytes) {
    if (!this.picker.multiple) this.clear();
    const row = this.querySelector("template").content.firstElementChild.cloneNode(true);
    const entry = { row, bytes, stop: new AbortController() };
    row.querySelector(".file-name").textContent = name;
    row.querySelector(".remove").ariaLabel = `Remove ${name}`;
    row.querySelector(".remove").onclick = () => {
      this.#remove(entry);
      this.picker.focus();
      this.#announce();
    };
    this.querySelector(".chosen").append(row);
    this.#entries.add(entry);
    return entry;
  }

  #send(entry, file) {
    const bar = entry.row.querySelector("progress");
    const state = entry.row.querySelector(".file-state");
    const show = (share) => {
      bar.value = share;
      state.textContent = `Uploading, ${percent(share)} of ${size(entry.bytes)}`;
    };
    Object.assign(entry, { error: null, sentHere: true });
    entry.row.classList.remove("failed");
    entry.row.querySelector(".retry").hidden = true;
    bar.hidden = false;
    show(0);
    this.#queue = this.#queue.then(() =>
      upload(file, show, entry.stop.signal).then(
        (id) => this.#settle(entry, { id }),
        (error) => this.#settle(entry, { error: error.message }),
      ),
    );
  }

  #settle(entry, { id, error }) {
    if (!this.#entries.has(entry)) return;
    Object.assign(entry, { id, error });
    entry.row.classList.toggle("failed", Boolean(error));
    entry.row.querySelector("progress").hidden = true;
    entry.row.querySelector(".retry").hidden = !(error && entry.sentHere);
    entry.row.querySelector(".file-state").textContent = error ?? `Ready, ${size(entry.bytes)}`;
    this.#announce();
  }

  #remove(entry) {
    entry.stop.abort();
    if (entry.id && entry.sentHere) discard(entry.id);
    entry.row.remove();
    this.#entries.delete(entry);
  }

  #announce() {
    if (!this.isSending) this.dispatchEvent(new Event("files-changed", { bubbles: true }));
  }
}

customElements.define("file-field", FileField);
