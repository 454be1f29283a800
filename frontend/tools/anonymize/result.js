// <pulse-overlay>: a face's pulse before and after, on one chart.

import { lineChart } from "../../js/chart.js";
import "../../js/video-pair.js";

const SHOWN_S = 20; // more beats than this cannot be told apart

for (const element of document.querySelectorAll("pulse-overlay")) {
  const { before, after } = JSON.parse(element.querySelector("script").textContent);
  const { start_s, rate_hz } = before.waveform;
  const series = [["Before", before], ["After", after]].map(([name, { waveform }]) => ({
    name,
    tone: name.toLowerCase(),
    y: waveform.values.slice(0, SHOWN_S * rate_hz),
  }));
  lineChart(element.querySelector("div"), {
    title: "The skin's tint over time",
    x: series[0].y.map((_, i) => start_s + i / rate_hz),
    xLabel: "Seconds",
    series,
  });
}
