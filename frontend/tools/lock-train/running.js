import { showCurves } from "../../lock/curves.js";

let shown = 0;

document.addEventListener("job-progress", ({ detail: job }) => {
  const curve = job.interim?.curve ?? [];
  if (curve.length === shown) return;
  shown = curve.length;
  showCurves(curve);
});
