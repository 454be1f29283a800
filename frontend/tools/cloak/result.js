// Runs the same photos again with one setting changed.

import { runAgain } from "../../js/again.js";
import "./viewer.js";

const section = document.querySelector("[data-cloak-job]");

for (const button of document.querySelectorAll("[data-again]")) {
  button.addEventListener("click", async () => {
    button.disabled = true;
    try {
      await runAgain(section.dataset.cloakJob, { [button.dataset.again]: button.dataset.value });
    } catch (error) {
      Object.assign(section.querySelector("[data-error]"), { textContent: error.message, hidden: false });
    } finally {
      button.disabled = false;
    }
  });
}
