// Makes the key, and holds the training back until its file has been saved.

import "../../lock/key-file.js";

const form = document.querySelector("job-form");
const part = (selector) => form.querySelector(`[data-new-key] ${selector}`);
const [save, saved, field] = ["button", "[name=_saved]", "[name=key]"].map(part);

const randomHex = (count) =>
  Array.from(crypto.getRandomValues(new Uint8Array(count)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

const key = randomHex(32);
const link = Object.assign(document.createElement("a"), {
  href: URL.createObjectURL(new Blob([`${key}\n`], { type: "application/octet-stream" })),
  download: `aisafe-${new Date().toISOString().slice(0, 10)}-${randomHex(2)}.key`,
});

field.value = ""; // a reload can bring back the earlier page's key
saved.setCustomValidity("Save the key first.");
save.addEventListener("click", () => {
  link.click();
  field.value = key;
  saved.setCustomValidity("");
  part("[role=status]").textContent = `Look for ${link.download} in your downloads.`;
});
// Nothing of value is lost with a sample's key, so it is saved without asking.
form.addEventListener("sample-ready", () => {
  form.querySelector("#option-quick").checked = true;
  if (save.matches(":disabled")) return; // the person gave a key of their own
  if (!field.value) save.click();
  saved.checked = true;
});
