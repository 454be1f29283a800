import { isBeingRead } from "../../js/chart.js";
import { showCurves } from "../../lock/curves.js";

let shown = 0;

document.addEventListener("job-progress", ({ detail: job }) => {
  const curve = job.interim?.curve ?? [];
  if (curve.length === shown || isBeingRead(document.querySelector("[data-curves]"))) return;
  shown = curve.length;
  showCurves(curve);
});
