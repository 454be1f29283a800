// <pulse-reading>: the spectrum and the waveform of one reading.

import { lineChart } from "./chart.js";

class PulseReading extends HTMLElement {
  connectedCallback() {
    const { bpm, spectrum, waveform } = JSON.parse(this.querySelector("script").textContent);
    const { tone, label } = this.dataset;
    const rate = Math.round(bpm);
    const finding = bpm === null ? "no rate stands out" : `a peak at ${rate} beats a minute`;
    lineChart(this.querySelector("[data-chart=spectrum]"), {
      title: "How strongly each rate shows in the skin",
      description: `${label}: spectrum, with ${finding}`,
      x: spectrum.bpm,
      xLabel: "Beats a minute",
      series: [{ name: "Strength (peak is 1)", y: spectrum.power, tone }],
      yRange: [0, 1],
      filled: true,
      marks: bpm === null ? [] : [{ x: bpm, label: String(rate) }],
    });
    lineChart(this.querySelector("[data-chart=waveform]"), {
      title: "The skin's tint over time",
      description: `${label}: waveform`,
      x: waveform.values.map((_, i) => waveform.start_s + i / waveform.rate_hz),
      xLabel: "Seconds",
      series: [{ name: "Tint", y: waveform.values, tone }],
      height: 150,
    });
  }
}

customElements.define("pulse-reading", PulseReading);
