// <cloak-viewer>: before and after under one divider, with a zoom on a face and the difference.

const CLOSEST = 0.7; // of a face's size, at full zoom
const ON_FACE = 1.6; // how much a face's button shows, in face sizes

class CloakViewer extends HTMLElement {
  connectedCallback() {
    this.size = [Number(this.dataset.width), Number(this.dataset.height)];
    this.zoom = this.querySelector(".zoom");
    this.zoom.addEventListener("input", () => this.#place());
    this.addEventListener("input", () => this.#compare());
    this.#compare(); // the controls can be used before this module has loaded
    for (const button of this.querySelectorAll("[data-box]")) {
      button.addEventListener("click", () => this.#showFace(button));
    }
    this.querySelector(".whole").addEventListener("click", () => {
      this.zoom.value = 0;
      this.#place();
    });
    this.#showFace(this.querySelector("[data-cloaked]"));
  }

  #compare() {
    const amplified = this.querySelector(".amplify").checked;
    this.style.setProperty("--divide", `${this.querySelector(".divide").value}%`);
    this.querySelector(".difference").hidden = !amplified;
    this.classList.toggle("amplified", amplified);
  }

  #showFace(button) {
    const [left, top, side] = button.dataset.box.split(" ").map(Number);
    const whole = Math.max(...this.size);
    this.centre = [left + side / 2, top + side / 2];
    this.range = Math.max(whole / (CLOSEST * side), 2);
    this.zoom.value = Math.log(whole / (ON_FACE * side)) / Math.log(this.range);
    this.#place();
  }

  // The stage is a square of `span` photo pixels, as near the face as the photo's edges allow.
  #place() {
    const span = Math.max(...this.size) / this.range ** Number(this.zoom.value);
    const [left, top] = this.size.map((length, axis) =>
      span >= length
        ? (length - span) / 2
        : Math.min(Math.max(this.centre[axis] - span / 2, 0), length - span),
    );
    const places = { left: -left, top: -top, width: this.size[0] };
    for (const [name, pixels] of Object.entries(places)) {
      this.style.setProperty(`--${name}`, `${(100 * pixels) / span}%`);
    }
  }
}

customElements.define("cloak-viewer", CloakViewer);
