// The secret link of the output page: make it, copy it, revoke it.

import { post, request } from "../js/api.js";

const ADDRESS = "/api/live/link/";

export function setUpLink(section) {
  const part = (name) => section.querySelector(`[data-link=${name}]`);
  const [make, revoke, field, status] = ["make", "revoke", "field", "status"].map(part);
  const input = field.querySelector("input");

  const act = (work) => async () => {
    try {
      status.textContent = await work();
    } catch (error) {
      status.textContent = error.message;
    }
  };
  const show = (url) => {
    [input.value, field.hidden, revoke.hidden] = [url, !url, !url];
    make.textContent = url ? "Replace the link" : "Make a link";
  };

  make.onclick = act(async () => {
    show((await post(ADDRESS)).url);
    return "Copy it now: it cannot be shown again. Any older link has stopped working.";
  });
  revoke.onclick = act(async () => {
    await request("DELETE", ADDRESS);
    show("");
    return "The link no longer works.";
  });
  part("copy").onclick = act(async () => {
    await navigator.clipboard.writeText(input.value);
    return "Copied. Anyone who has it can watch your protected picture.";
  });
}
