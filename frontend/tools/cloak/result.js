// Runs the same photos again with one setting changed.

import { post, request } from "../../js/api.js";
import "./viewer.js";

const section = document.querySelector("[data-cloak-job]");

async function again(name, value) {
  const job = await (await request("GET", `/api/jobs/${section.dataset.cloakJob}/`)).json();
  const body = new URLSearchParams({ tool: job.tool });
  for (const [option, values] of Object.entries({ ...job.options, [name]: value })) {
    for (const item of [values].flat()) body.append(option, item);
  }
  for (const { input, upload } of job.inputs) body.append(input, upload ?? "");
  location.assign(`/jobs/${(await post("/api/jobs/", body)).id}/`);
}

for (const button of section.querySelectorAll("[data-again]")) {
  button.addEventListener("click", async () => {
    button.disabled = true;
    try {
      await again(button.dataset.again, button.dataset.value);
    } catch (error) {
      Object.assign(section.querySelector("[data-error]"), { textContent: error.message, hidden: false });
    } finally {
      button.disabled = false;
    }
  });
}
