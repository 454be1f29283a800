// The page of a job that has not ended. It reloads into the result.

import { follow } from "./api.js";
import { percent, timeLeft } from "./words.js";

const panel = document.querySelector("#progress");
const part = (selector) => panel.querySelector(selector);

function show(job) {
  part("[data-offline]").hidden = job !== null;
  if (job === null) return;
  const running = job.state === "running";
  const stage = running ? job.stage || "Starting" : "Waiting for its turn";
  if (part("#stage").textContent !== stage) part("#stage").textContent = stage;
  if (running) part("[data-no-worker]")?.remove();
  if (job.progress) part("progress").value = job.progress;
  else part("progress").removeAttribute("value");
  part("[data-share]").textContent = percent(job.progress);
  part("[data-remaining]").textContent = job.remaining_s === null ? "" : timeLeft(job.remaining_s);
  document.dispatchEvent(new CustomEvent("job-progress", { detail: job }));
}

// Whatever ends the wait, a deletion or a log-out included, the server's page explains it.
await follow(panel.dataset.job, show).catch(() => {});
location.reload();
