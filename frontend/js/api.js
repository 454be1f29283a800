// Calls to the REST API, as the person who is logged in.

const NEWS_EVERY_MS = 400;

export const OFFLINE = "The server is not answering. Check the connection and try again.";

/** A refusal, in the server's words. `status` is 0 when there was no answer at all. */
export class ApiError extends Error {
  constructor(status, body) {
    const fallback = status ? `The server answered with error ${status}.` : OFFLINE;
    const loggedOut = "You have been logged out. Reload the page to log in.";
    super(status === 401 ? loggedOut : (body?.error ?? fallback));
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get isPassing() {
    return [0, 429].includes(this.status) || (this.status >= 500 && this.status !== 507);
  }
}

export const csrfHeader = () => ({
  "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content,
});

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Send a request and return the response, or throw an ApiError. */
export async function request(method, url, { body, headers } = {}) {
  let response;
  try {
    response = await fetch(url, { method, body, headers: { ...csrfHeader(), ...headers } });
  } catch {
    throw new ApiError(0);
  }
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => null));
  return response;
}

export const post = async (url, body) => (await request("POST", url, { body })).json();

/**
 * Follow a job until it ends, through server restarts. `onNews` gets null while there is none.
 * Unless there is a pause between requests, the server holds each one, so that a result shows at once.
 */
export async function follow(id, onNews = () => {}, pauseMs = 0) {
  const url = `/api/jobs/${id}/?wait=${pauseMs ? 0 : NEWS_EVERY_MS / 1000}`;
  for (;;) {
    try {
      const job = await (await request("GET", url)).json();
      if (!["queued", "running"].includes(job.state)) return job;
      onNews(job);
    } catch (error) {
      if (error instanceof ApiError && !error.isPassing) throw error;
      await pause(NEWS_EVERY_MS); // first, since leaving the page also fails a request
      onNews(null);
    }
    await pause(pauseMs);
  }
}

/** Start a sample or an inspection, and return its report. */
export async function preview(url, body) {
  const job = await follow((await post(url, body)).id);
  if (job.state !== "done") throw new Error(job.error ?? "That was cancelled.");
  return job.report;
}
