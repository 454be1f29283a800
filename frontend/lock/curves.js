// The chart of a training's accuracy, with the key and without.

import { lineChart } from "../js/chart.js";

export function showCurves(curve) {
  if (curve.length < 2) return;
  const percents = (name) => curve.map((point) => 100 * point[name]);
  lineChart(document.querySelector("[data-curves]"), {
    title: "Right answers on held-out images, in %",
    x: curve.map(({ epoch }) => epoch),
    xLabel: "Epoch",
    series: [
      { name: "With the key", y: percents("key") },
      { name: "Without the key", y: percents("no_key"), tone: "before" },
    ],
    yRange: [0, 100],
    yTicks: true,
    height: 220,
  });
}
