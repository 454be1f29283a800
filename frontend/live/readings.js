// What a pulse reader would find in each picture: in words under it, and over time in a chart.

import { isBeingRead, lineChart } from "../js/chart.js";

const STALE_MS = 6000;
const CHART_S = 90;
const STATES = {
  no_face: "No face in view",
  gathering: "Reading… (takes 7 s at 7 frames a second or more)",
  unreadable: "No rate",
  readable: "A pulse (rate not shown)",
};

/** A rate in words. One that is not to be `shown` is only said to exist. */
export const inWords = ({ state, bpm }, shown) =>
  bpm !== null && shown ? `${Math.round(bpm)} bpm` : STATES[state];

export class Readings {
  #readings = [];
  #stale;
  #parts;

  /** `parts` has the elements raw, protected, noFace, chart, and the checkbox reveal. */
  constructor(parts) {
    this.#parts = parts;
    parts.reveal.addEventListener("change", () => this.#draw(true));
    parts.chart.addEventListener("toggle", ({ target }) => target.open || this.#draw(true), true);
    this.#draw(true);
  }

  /** An old figure beside a live picture would be false comfort, so it soon goes. */
  show(readings) {
    this.#readings = readings;
    this.#draw(!readings.length);
    clearTimeout(this.#stale);
    if (readings.length) this.#stale = setTimeout(() => this.show([]), STALE_MS);
  }

  #draw(always) {
    const { raw, protected: guarded, noFace, chart, reveal } = this.#parts;
    const last = this.#readings.at(-1);
    raw.textContent = last ? inWords(last.raw, reveal.checked) : "–";
    guarded.textContent = last ? inWords(last.protected, true) : "–";
    noFace.hidden = last?.raw.state !== "no_face";
    if (!always && isBeingRead(chart)) return;

    const recent = this.#readings.filter(({ time_s }) => last.time_s - time_s < CHART_S);
    const line = (name, key, tone) => ({ name, tone, y: [null, ...recent.map((r) => r[key].bpm), null] });
    lineChart(chart, {
      title: "Beats a minute that a reader would find, in the last 12 seconds. A gap means none.",
      x: [-CHART_S, ...recent.map(({ time_s }) => time_s - last.time_s), 0],
      xLabel: "Seconds from now",
      series: [
        ...(reveal.checked ? [line("Your camera", "raw", "before")] : []),
        line("Protected", "protected", "after"),
      ],
      yRange: [40, 185],
      yTicks: true,
      height: 190,
    });
  }
}
