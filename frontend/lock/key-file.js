// <key-file>: reads a key's file into the form's `key`, so that the file itself is never uploaded.

const LONGEST_BYTES = 4096;

class KeyFile extends HTMLElement {
  connectedCallback() {
    [this.picker, this.key] = this.querySelectorAll("input");
    this.picker.addEventListener("change", () => this.#read());
    this.#read(); // a file can be chosen before this script arrives
    // Reading takes a moment, and Start may be pressed within it.
    const waitForKey = (event) => {
      if (!this.reading) return;
      event.preventDefault();
      event.stopPropagation();
      this.reading.then(() => setTimeout(() => event.target.requestSubmit()));
    };
    this.closest("job-form").addEventListener("submit", waitForKey, { capture: true });
  }

  #read() {
    const [file] = this.picker.files;
    this.key.value = "";
    this.picker.setCustomValidity("");
    if (!file) return;
    const text = file.slice(0, LONGEST_BYTES).text();
    this.reading = text.catch(() => "").then((content) => this.#take(file, content.trim()));
  }

  #take(file, text) {
    this.reading = null;
    const isKey = /^[0-9a-f]{64}$/i.test(text);
    this.key.value = isKey ? text : "";
    this.picker.setCustomValidity(isKey ? "" : `${file.name} is not a key's file.`);
    if (!isKey) this.picker.reportValidity();
  }
}

customElements.define("key-file", KeyFile);
