import { post, request } from "./api.js";

/** Run a job again on the same files with some options changed, and go to its page. */
export async function runAgain(id, changes) {
  const job = await (await request("GET", `/api/jobs/${id}/`)).json();
  const body = new URLSearchParams({ tool: job.tool });
  for (const [option, values] of Object.entries({ ...job.options, ...changes })) {
    for (const item of [values].flat()) body.append(option, item);
  }
  for (const { input, upload } of job.inputs) body.append(input, upload ?? "");
  location.assign(`/jobs/${(await post("/api/jobs/", body)).id}/`);
}
