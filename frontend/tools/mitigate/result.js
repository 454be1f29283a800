// Fits the same table again at another strength.

import { runAgain } from "../../js/again.js";

const form = document.querySelector("[data-strength]");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await runAgain(form.dataset.strength, { strength: form.elements.strength.value });
  } catch (error) {
    Object.assign(form.querySelector("[role=alert]"), { textContent: error.message, hidden: false });
  }
});
