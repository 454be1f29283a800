// Keep the list true: follow the oldest unfinished jobs, and reload when one ends.

import { follow } from "./api.js";
import { percent } from "./words.js";

const PAUSE_MS = 1500;
const MOST_FOLLOWED = 4;

for (const row of [...document.querySelectorAll("[data-active]")].slice(-MOST_FOLLOWED)) {
  const show = (job) => {
    if (job?.state === "running") row.querySelector(".badge").textContent = `Working, ${percent(job.progress)}`;
  };
  const reload = () => location.reload();
  follow(row.dataset.active, show, PAUSE_MS).then(reload, reload);
}
