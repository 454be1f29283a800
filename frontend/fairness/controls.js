// Controls built from a table's own names and values, which only ever become text.

let ids = 0;

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function field(label, control, hint) {
  control.id ||= `made-${++ids}`;
  const parts = [make("label", { htmlFor: control.id }, label), control];
  if (hint) parts.push(make("span", { className: "hint" }, hint));
  return make("div", { className: "field" }, ...parts);
}

export const tick = (name, value, checked, ...more) =>
  make(
    "label",
    { className: "choice" },
    make("input", { type: "checkbox", name, value, checked }),
    make("span", {}, value, ...more),
  );

export const ticked = (place) => [...place.querySelectorAll(":checked")].map((box) => box.value);

/** Stop the form, with a message, unless `isMet`. */
export const require = (control, isMet, message) => control?.setCustomValidity(isMet ? "" : message);

export function offer(select, names, chosen, emptyLabel) {
  const options = names.map((name) => new Option(name, name, false, name === chosen));
  select.replaceChildren(...(emptyLabel ? [new Option(emptyLabel, "")] : []), ...options);
}

export const listed = (items, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(items);

const quote = (value) => (/[",]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
const split = (text) =>
  [...text.matchAll(/"((?:[^"]|"")*)"|[^,]+/g)].map(([whole, inner]) => inner?.replaceAll('""', '"') ?? whole.trim());

/** <value-picker>: some of a column's values, sent as A,B after an optional prefix. */
class ValuePicker extends HTMLElement {
  constructor() {
    super();
    this.addEventListener("input", () => this.#update());
  }

  /** `given` is an earlier choice. Without one, only a plain yes is ticked. */
  show(column, given, { prefix = "", isWhole = true, suggest = true } = {}) {
    this.hidden = !column;
    this.prefixText = prefix;
    this.values = [];
    if (!column) return this.replaceChildren();
    const known = column.values ?? [];
    const plainYes = suggest && column.plain ? known.filter(({ value }) => /^[1ty]/i.test(value)) : [];
    const wanted = given ? split(given) : plainYes.map(({ value }) => value);
    const boxes = known.map(({ value, count }) =>
      tick("_value", value, wanted.includes(value), " ", make("small", {}, `(${count.toLocaleString("en")})`)),
    );
    const unlisted = wanted.filter((value) => !known.some((item) => item.value === value));
    // A table where no one was selected holds no yes to tick.
    if (suggest && column.plain && !wanted.length) unlisted.push("yes");
    this.typed = make("input", { type: "text", name: "_value", value: unlisted.map(quote).join(",") });
    this.sent = make("input", { type: "hidden", name: this.dataset.name });
    const parts = [make("legend", {}, this.dataset.legend), make("div", { className: "ticks" }, ...boxes)];
    if (!boxes.length || !isWhole || unlisted.length) {
      parts.push(field(boxes.length ? "Other values" : "Values", this.typed, "Separate several with commas."));
    }
    this.replaceChildren(make("fieldset", { className: "field" }, ...parts, this.sent));
    this.#update();
  }

  #update() {
    this.values = [...ticked(this), ...split(this.typed.value)];
    this.sent.value = this.values.length ? this.prefixText + this.values.map(quote).join(",") : "";
    require(this.querySelector("input"), this.values.length, "Choose a value.");
  }
}

customElements.define("value-picker", ValuePicker);
