// <job-form>: sends a tool's form to the API. docs/web-app.md says what a tool's own form can use.

import { post, preview } from "./api.js";
import "./file-field.js";
import { takeSampleRequest } from "./sample.js";

class JobForm extends HTMLElement {
  connectedCallback() {
    this.form = this.querySelector("form");
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#busy(() => this.#start());
    });
    this.form.addEventListener("change", () => this.#applyConditions());
    this.addEventListener("files-changed", () => this.showError(""));
    this.querySelector("[data-sample]")?.addEventListener("click", () => this.#trySample());
    this.#takeDrops();
    addEventListener("beforeunload", (event) => {
      if (this.#fields().some((field) => field.isSending)) event.preventDefault();
    });
    addEventListener("pageshow", () => this.#applyConditions());
    this.#applyConditions();
    // Only then has the tool's own script run, which may have to fill the form in.
    addEventListener("DOMContentLoaded", () => {
      this.#enableButtons(true);
      if (takeSampleRequest()) this.#trySample();
    });
  }

  /** The <file-field> of one input. */
  field(name) {
    return this.querySelector(`file-field[data-name="${name}"]`);
  }

  /** Run the tool's `inspect` on the chosen files, with any of its `inspect_options`. */
  async inspect(options = {}) {
    const body = new FormData();
    for (const [name, value] of Object.entries(options)) body.set(name, value ?? "");
    return preview("/api/inspections/", await this.#withFiles(body));
  }

  showError(message) {
    const place = this.querySelector("[data-error]");
    place.textContent = message;
    place.hidden = !message;
  }

  #fields() {
    return [...this.querySelectorAll("file-field")].filter((field) => !field.closest(":disabled"));
  }

  #applyConditions() {
    for (const group of this.querySelectorAll("fieldset[data-when]")) {
      const [name, value] = group.dataset.when.split("=");
      group.hidden = group.disabled = !new FormData(this.form).getAll(name).includes(value);
    }
  }

  // A file dropped beside the zone would otherwise replace the page.
  #takeDrops() {
    const ifFiles = (act) => (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      act(event);
    };
    addEventListener("dragover", ifFiles(() => {}));
    addEventListener("drop", ifFiles(({ target, dataTransfer }) => {
      (target.closest("file-field") ?? this.#fields()[0]).addFiles([...dataTransfer.files]);
    }));
  }

  async #busy(work) {
    const focused = document.activeElement;
    this.#enableButtons(false);
    this.showError("");
    try {
      await work();
      return true;
    } catch (error) {
      this.showError(error.message);
      return false;
    } finally {
      this.#enableButtons(true);
      if (document.activeElement === document.body) focused.focus();
      this.#say("");
    }
  }

  #enableButtons(enabled) {
    for (const button of this.querySelectorAll("[data-start], [data-sample]")) {
      button.disabled = !enabled;
    }
  }

  #say(text) {
    this.querySelector("[data-status]").textContent = text;
  }

  async #start() {
    for (const field of this.#fields()) {
      if (field.isEmpty && field.closest("[data-required], [data-needs-files]")) {
        field.picker.focus();
        throw new Error(`${field.dataset.label} is needed. Choose a file first.`);
      }
      if (field.isSending) this.#say("The job starts when the upload is done.");
      await field.uploads();
    }
    const job = await post("/api/jobs/", await this.#withFiles(this.#options()));
    location.assign(`/jobs/${job.id}/`);
  }

  async #trySample() {
    const made = await this.#busy(async () => {
      this.#say("Making a sample…");
      const body = new URLSearchParams({ tool: this.dataset.tool });
      const sample = await preview("/api/samples/", body);
      const [main] = this.#fields();
      main.clear();
      main.addUpload(sample);
    });
    const goAhead = made && this.dispatchEvent(new Event("sample-ready", { cancelable: true }));
    if (goAhead) this.form.requestSubmit();
  }

  #options() {
    const body = new FormData();
    for (const [name, value] of new FormData(this.form)) {
      if (name.startsWith("_")) continue;
      const isLines = this.form.querySelector(`[name="${name}"][data-lines]`);
      const values = isLines ? value.split("\n").map((line) => line.trim()) : [value];
      for (const item of values.filter(Boolean)) body.append(name, item);
    }
    return body;
  }

  async #withFiles(body) {
    body.set("tool", this.dataset.tool);
    for (const field of this.#fields()) {
      for (const id of await field.uploads()) body.append(field.name, id);
    }
    return body;
  }
}

customElements.define("job-form", JobForm);
