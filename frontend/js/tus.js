// Send a file in parts. It carries on after a dropped connection, and after a reload too
// when the same file is chosen again.

import { ApiError, csrfHeader, pause, request } from "./api.js";

const PART_BYTES = 8 * 2 ** 20;
const RETRY_PAUSES_S = [0.5, 1, 2, 4, 8, 15, 30];
const TUS = { "Tus-Resumable": "1.0.0" };

const address = (id) => `/api/uploads/${id}`;

/** Upload `file` and return the upload's id. Aborting `signal` deletes what was sent. */
export async function upload(file, onProgress, signal) {
  const bookmark = `upload:${file.size}:${file.lastModified}:${file.name}`;
  let id = localStorage.getItem(bookmark);
  for (let failures = 0; ; ) {
    try {
      signal.throwIfAborted();
      let offset = id ? await offsetOf(id) : null;
      if (offset === null) {
        [id, offset] = [await create(file), 0];
        localStorage.setItem(bookmark, id);
      }
      while (offset < file.size) {
        offset = await sendPart(id, file, offset, onProgress, signal);
        failures = 0;
      }
      signal.throwIfAborted();
      localStorage.removeItem(bookmark);
      return id;
    } catch (error) {
      if (signal.aborted) {
        localStorage.removeItem(bookmark);
        if (id) discard(id);
        throw error;
      }
      const worthRetrying = error.isPassing || error.status === 409;
      if (!worthRetrying || failures === RETRY_PAUSES_S.length) throw error;
      await pause(1000 * RETRY_PAUSES_S[failures++]);
    }
  }
}

/** Delete an upload. If that fails, the server's sweep does it later. */
export function discard(id) {
  request("DELETE", address(id), { headers: TUS }).catch(() => {});
}

async function create(file) {
  const name = btoa(String.fromCharCode(...new TextEncoder().encode(file.name)));
  const headers = { ...TUS, "Upload-Length": file.size, "Upload-Metadata": `filename ${name}` };
  return (await (await request("POST", "/api/uploads/", { headers })).json()).id;
}

async function offsetOf(id) {
  try {
    const response = await request("HEAD", address(id), { headers: TUS });
    return Number(response.headers.get("Upload-Offset"));
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

// XMLHttpRequest, because fetch does not report how much has been sent.
function sendPart(id, file, offset, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const xhr = new XMLHttpRequest();
    const abort = () => xhr.abort();
    xhr.open("PATCH", address(id));
    xhr.responseType = "json";
    const part = { "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" };
    for (const header of Object.entries({ ...TUS, ...csrfHeader(), ...part })) {
      xhr.setRequestHeader(...header);
    }
    xhr.upload.onprogress = (event) => onProgress((offset + event.loaded) / file.size);
    xhr.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (xhr.status === 204) resolve(Number(xhr.getResponseHeader("Upload-Offset")));
      else reject(new ApiError(xhr.status, xhr.response));
    };
    signal.addEventListener("abort", abort);
    xhr.send(file.slice(offset, offset + PART_BYTES));
  });
}
