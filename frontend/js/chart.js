// A line chart in SVG, with its numbers in a table behind it.

const MARGIN = { top: 18, bottom: 38, side: 10, axis: 40 };

function make(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "g", "path", "line", "text"].includes(tag);
  const node = isSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const brief = (value) => (value === null ? "none" : String(Number(value.toPrecision(4))));

function extent(values) {
  const known = values.filter((value) => value !== null);
  const low = known.reduce((a, b) => Math.min(a, b), Infinity);
  const high = known.reduce((a, b) => Math.max(a, b), -Infinity);
  if (!known.length) return [0, 1];
  return low < high ? [low, high] : [low - 1, high + 1];
}

/** Round values within a range, at most about `count` of them. */
function ticks([low, high], count) {
  const rough = (high - low) / Math.max(count, 2);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function draw(spec, width, height) {
  const left = spec.yTicks ? MARGIN.axis : MARGIN.side;
  const [right, top, bottom] = [width - MARGIN.side, MARGIN.top, height - MARGIN.bottom];
  const xRange = extent(spec.x);
  const yRange = spec.yRange ?? extent(spec.series.flatMap((series) => series.y));
  const scale = ([low, high], from, to) => (value) =>
    Number((from + ((value - low) / (high - low)) * (to - from)).toFixed(1));
  const [x, y] = [scale(xRange, left, right), scale(yRange, bottom, top)];
  const label = (text, x, y, anchor = "middle") => make("text", { x, y, "text-anchor": anchor }, text);
  const upright = (at, kind) => make("line", { class: kind, x1: x(at), x2: x(at), y1: top, y2: bottom });
  const level = (at) => make("line", { class: "grid", x1: left, x2: right, y1: at, y2: at });

  const parts = [level(bottom), label(spec.xLabel, (left + right) / 2, height - 3)];
  for (const tick of ticks(xRange, width / 55)) {
    parts.push(upright(tick, "grid"), label(brief(tick), x(tick), bottom + 16));
  }
  for (const tick of spec.yTicks ? ticks(yRange, 4) : []) {
    parts.push(level(y(tick)), label(brief(tick), left - 6, y(tick) + 4, "end"));
  }
  for (const { y: values, tone = "" } of spec.series) {
    const step = (value, i) =>
      value === null ? "" : `${i && values[i - 1] !== null ? "L" : "M"}${x(spec.x[i])},${y(value)}`;
    const d = values.map(step).join("");
    const group = make("g", { class: `series ${tone}` }, make("path", { class: "line", d }));
    if (spec.filled && d) group.prepend(make("path", { class: "area", d: `${d}V${bottom}H${left}Z` }));
    parts.push(group);
  }
  for (const mark of spec.marks ?? []) {
    parts.push(upright(mark.x, "mark"), label(mark.label, x(mark.x), top - 6));
  }
  return parts;
}

function table({ x, xLabel, series }) {
  const heads = [xLabel, ...series.map(({ name }) => name)];
  const body = make("tbody");
  x.forEach((at, i) => {
    const cells = [at, ...series.map(({ y }) => y[i])].map((value) => make("td", {}, brief(value)));
    body.append(make("tr", {}, ...cells));
  });
  const head = make("tr", {}, ...heads.map((text) => make("th", { scope: "col" }, text)));
  return make("table", {}, make("thead", {}, head), body);
}

/** Whether drawing the chart in `place` again would close its table, or take the focus from it. */
export const isBeingRead = (place) => Boolean(place.querySelector("details[open], :focus-visible"));

/**
 * Put a chart in `place`.
 *
 * spec: {title, x: [...], xLabel, series: [{name, y: [...], tone}], and optionally description,
 * yRange: [low, high], yTicks, filled, marks: [{x, label}], height}. A null in `y` leaves a gap.
 */
export function lineChart(place, spec) {
  const height = spec.height ?? 180;
  const svg = make("svg", { height, role: "img", "aria-label": spec.description ?? spec.title });
  const numbers = make("div", { class: "numbers", tabindex: 0, role: "group", "aria-label": spec.title });
  const details = make("details", {}, make("summary", {}, "Show as a table"), numbers);
  // Made on demand: a long video's waveform has many thousands of rows.
  details.addEventListener("toggle", () => numbers.append(table(spec)), { once: true });
  const figure = make("figure", { class: "chart" }, make("figcaption", {}, spec.title), svg, details);
  const keys = spec.series.map(({ name, tone = "" }) => make("li", { class: tone }, name));
  if (keys.length > 1) svg.after(make("ul", { class: "keys" }, ...keys));
  place.replaceChildren(figure);
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width) svg.replaceChildren(...draw(spec, contentRect.width, height));
  }).observe(figure);
}
