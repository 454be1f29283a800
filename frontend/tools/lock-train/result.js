import { showCurves } from "../../lock/curves.js";

showCurves(JSON.parse(document.querySelector("#curve").textContent));
