// <threshold-slider>: each group's figures at another threshold, from the counts in data-sweep.

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const rate = (hits, total) => (total ? `${((100 * hits) / total).toFixed(1)}%` : "undefined");

class ThresholdSlider extends HTMLElement {
  connectedCallback() {
    this.sweep = JSON.parse(this.dataset.sweep);
    const { thresholds, start, groups } = this.sweep;
    this.input = make("input", { type: "range", min: 0, max: thresholds.length - 1 });
    this.input.value = start;
    this.input.addEventListener("input", () => this.#show(this.input.valueAsNumber));
    this.said = make("p", { role: "status" });
    this.body = make("tbody", {});
    const names = ["Group", "Selected", "Selection rate", "Impact ratio"];
    if (groups[0].tp) names.push("TPR", "FPR");
    const head = make("tr", {}, ...names.map((name) => make("th", { scope: "col" }, name)));
    const table = make("table", {}, make("thead", {}, head), this.body);
    this.replaceChildren(
      make("label", {}, "Try another threshold", this.input),
      this.said,
      make("div", { className: "scroll", tabIndex: 0 }, table),
    );
    this.#show(start);
  }

  #show(at) {
    const { thresholds, start, groups, dp_gap, eo_gap } = this.sweep;
    const value = Number(thresholds[at].toPrecision(6));
    const gap = (curve) => (curve ? `${(100 * curve[at]).toFixed(1)} points` : "undefined");
    this.input.ariaValueText = value;
    this.said.textContent =
      `At ${value}${at === start ? " (the audited threshold)" : ""}, the gap in selection rates ` +
      `is ${gap(dp_gap)}${groups[0].tp ? `, and in error rates ${gap(eo_gap)}` : ""}. ` +
      "Gaps leave out small groups.";
    this.body.replaceChildren(...groups.map((group) => this.#row(group, at)));
    for (const line of this.parentElement.querySelectorAll("[data-span]")) {
      const [low, high, left, right] = line.dataset.span.split(" ").map(Number);
      const x = left + ((thresholds[at] - low) / (high - low)) * (right - left);
      for (const end of ["x1", "x2"]) line.setAttribute(end, x);
    }
  }

  #row({ name, count, selected, tp, fp, positives, negatives }, at) {
    const best = this.sweep.best_favourable_rate[at];
    const ratio = (this.sweep.adverse ? count - selected[at] : selected[at]) / count / best;
    const defined = best > 0 && this.sweep.groups.length > 1;
    const low = defined && ratio < 0.8 - 1e-12;
    const shown = low && ratio >= 0.795 ? Math.min(ratio, 0.7999).toFixed(4) : ratio.toFixed(2);
    const errors = tp ? [rate(tp[at], positives), rate(fp[at], negatives)] : [];
    return make(
      "tr",
      {},
      make("th", { scope: "row" }, name),
      make("td", {}, selected[at].toLocaleString("en")),
      make("td", {}, rate(selected[at], count)),
      make("td", { className: low ? "concern" : "" }, defined ? shown : "undefined"),
      ...errors.map((text) => make("td", {}, text)),
    );
  }
}

customElements.define("threshold-slider", ThresholdSlider);
