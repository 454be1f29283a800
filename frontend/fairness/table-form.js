// What the fairness forms share: reading the table, showing it, and offering its columns.

import { field, make, offer, require, tick, ticked } from "./controls.js";

const jobForm = document.querySelector("job-form");
export const form = jobForm.querySelector("form");
export const part = (name) => form.querySelector(`[data-${name}]`);

const READING = ["encoding", "separator", "header_row", "decimal", "percent"];
const LISTS = ["group", "bands", "only", "ignore", "keep"];

export let table = null; // the preview
export const column = (name) => table.columns.find((item) => item.name === name);
export const names = () => table.columns.map((item) => item.name);

/**
 * Read each table that is chosen, and call `fill(choices)` to set the tool's own controls.
 * The choices are the earlier job's, the sample's, or what the form held before it was read again.
 */
export function offerTable(fill, sampleChoices) {
  let pending = JSON.parse(document.getElementById("earlier-options").textContent);
  let latest = 0;

  /** Returns true once the form is filled in, unless a later reading overtook this one. */
  async function read(sheet) {
    const turn = ++latest;
    pending ??= table && current();
    table = null;
    show(false);
    part("reading").hidden = jobForm.field("table").isEmpty;
    if (jobForm.field("table").isEmpty) return;
    const reading = Object.fromEntries(READING.map((name) => [name, form.elements[name].value]));
    delete reading.percent;
    const seen = await jobForm.inspect({ ...reading, sheet }).catch((error) => error);
    if (turn !== latest) return;
    part("reading").hidden = true;
    if (seen instanceof Error) return raise(seen.message);
    table = seen;
    showPreview();
    const choices = pending ?? {};
    pending = null;
    offerColumns(choices);
    fill(choices);
    show(true);
    form.dispatchEvent(new Event("change"));
    return true;
  }

  for (const name of READING) form.elements[name].value = pending?.[name] ?? "";
  if (!part("problem").hidden) raise(part("problem").textContent);
  jobForm.field("table").addEventListener("files-changed", () => {
    raise("");
    offer(form.elements.sheet, []);
    part("sheet").hidden = true;
    read();
  });
  for (const control of form.querySelectorAll("[data-rereads]")) {
    control.addEventListener("change", () => {
      raise("");
      read(form.elements.sheet.value);
    });
  }
  jobForm.addEventListener("sample-ready", async (event) => {
    event.preventDefault();
    for (const name of READING) form.elements[name].value = "";
    pending = sampleChoices;
    if (await read()) form.requestSubmit();
  });
  part("add-filter").addEventListener("click", () => addFilter("").focus());
  read(pending?.sheet);
}

function current() {
  const data = new FormData(form);
  return { ...Object.fromEntries(data), ...Object.fromEntries(LISTS.map((name) => [name, data.getAll(name)])) };
}

function show(isReady) {
  part("preview").hidden = part("choices").hidden = part("choices").disabled = !isReady;
}

/** Show a problem with the file, and open the choice that it names by its flag or its label. */
export function raise(message) {
  const callings = (name) => [`--${name.replace("_", "-")}`, `“${form.elements[name].labels[0].textContent}”`];
  const named = READING.filter((name) => callings(name).some((calling) => message.includes(calling)));
  const place = part("problem");
  place.textContent = message.replaceAll(/ \(--[^)]*\)/g, "");
  place.hidden = !message;
  for (const name of READING) form.elements[name].ariaInvalid = named.includes(name);
  if (named.length) part("reading-choices").open = true;
}

function showPreview() {
  const rows = `${table.rows.toLocaleString("en")} rows`;
  const size = table.whole ? rows : `More than ${rows}`;
  const header = table.header_row > 1 ? ` The header is row ${table.header_row}.` : "";
  const line = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const head = make("thead", {}, line("th", names()));
  const body = make("tbody", {}, ...table.first_rows.map((cells) => line("td", cells)));
  const caption = `${size} and ${table.columns.length} columns.${header} ${table.notes.join(" ")}`;
  part("preview").querySelector("figcaption").textContent = caption;
  part("preview").querySelector(".scroll").replaceChildren(make("table", {}, head, body));
  offer(form.elements.sheet, table.sheets, table.sheets[0]);
  part("sheet").hidden = table.sheets.length < 2;
}

function offerColumns(choices) {
  for (const select of form.querySelectorAll("select[data-columns]")) {
    const fitting = table.columns.filter((item) => !("numeric" in select.dataset) || item.numeric !== false);
    offer(select, fitting.map((item) => item.name), choices[select.name], select.dataset.columns);
    select.onchange = () => raise(("numeric" in select.dataset && column(select.value)?.problem) || "");
  }
  const kept = choices.keep ?? table.suggested.identifier.slice(0, 1);
  part("keep")?.replaceChildren(...names().map((name) => tick("keep", name, kept.includes(name))));
  part("filters").replaceChildren();
  for (const filter of choices.only ?? []) {
    const [, name, values] = filter.match(/([^=]*)=?(.*)/);
    if (column(name)) addFilter(name, values);
  }
  if (part("groups")) offerGroups(choices);
}

function offerGroups(choices) {
  const earlier = choices.group?.filter(column) ?? [];
  const chosen = earlier.length ? earlier : table.suggested.group.slice(0, 2);
  const cuts = new Map();
  for (const text of choices.bands ?? []) {
    const [, name, side, edges] = text.match(/(.*?)(<=|<|=|$)(.*)/);
    cuts.set(name, bandControls(name, side, edges));
  }
  const update = () => {
    const groups = ticked(part("groups"));
    require(part("groups").querySelector("input"), groups.length, "Tick at least one column.");
    const numeric = groups.filter((name) => column(name).numeric && column(name).values?.length !== 2);
    for (const name of numeric) if (!cuts.has(name)) cuts.set(name, bandControls(name));
    part("bands").replaceChildren(...numeric.map((name) => cuts.get(name)));
  };
  part("groups").replaceChildren(...names().map((name) => tick("group", name, chosen.includes(name))));
  part("groups").onchange = update;
  update();
}

function bandControls(name, side = "<", value = "") {
  const edges = make("input", { type: "text", name: "_edges", value, placeholder: "25, 40" });
  const sides = make("select", { name: "_side" }, new Option("The band above it", "<"), new Option("The band below it", "<="));
  sides.value = side === "<=" ? side : "<";
  const sent = make("input", { type: "hidden", name: "bands" });
  const hint = "Separate edges with commas. With none, each value is a group.";
  const box = make("div", { className: "pair inset" }, field(`Cut ${name} into bands at`, edges, hint), field("A value on an edge belongs to", sides), sent);
  box.oninput = () => (sent.value = edges.value.trim() && `${name}${sides.value}${edges.value}`);
  box.oninput();
  return box;
}

function addFilter(name, values) {
  const select = make("select", { name: "_filter", required: true });
  const picker = make("value-picker");
  Object.assign(picker.dataset, { name: "only", legend: "is one of" });
  const remove = make("button", { type: "button", className: "quiet" }, "Remove this filter");
  const box = make("div", { className: "stack inset" }, field("Keep rows where", select), picker, make("p", {}, remove));
  const pick = (given) =>
    picker.show(column(select.value), given, { prefix: `${select.value}=`, isWhole: table.whole, suggest: false });
  offer(select, names(), name, "Choose…");
  select.onchange = () => pick();
  remove.onclick = () => {
    box.remove();
    part("add-filter").focus();
    form.dispatchEvent(new Event("change"));
  };
  pick(values);
  part("filters").append(box);
  return select;
}

/** Keep the value picker of an option in step with the column that a select names. */
export function pickValues(select, option, given) {
  const picker = form.querySelector(`value-picker[data-name=${option}]`);
  const pick = (values) => picker.show(column(select.value), values, { isWhole: table.whole });
  select.onchange = () => pick();
  pick(given);
  return picker;
}

/** Choose a suggested column where nothing has been chosen. */
export function suggest(select) {
  select.value ||= table.suggested[select.name][0] ?? "";
}
