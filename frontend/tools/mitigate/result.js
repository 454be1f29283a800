// Fits the same table again at another strength.

import { post, request } from "../../js/api.js";

const form = document.querySelector("[data-strength]");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const job = await (await request("GET", `/api/jobs/${form.dataset.strength}/`)).json();
    const given = { ...job.options, tool: job.tool, upload: job.inputs[0].upload };
    const body = new FormData();
    for (const [name, value] of Object.entries({ ...given, strength: form.elements.strength.value })) {
      for (const item of [value].flat()) body.append(name, item);
    }
    location.assign(`/jobs/${(await post("/api/jobs/", body)).id}/`);
  } catch (error) {
    Object.assign(form.querySelector("[role=alert]"), { textContent: error.message, hidden: false });
  }
});
