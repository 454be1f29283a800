import { make, tick, ticked } from "../../fairness/controls.js";
import { form, names, offerTable, part, pickValues, suggest, table } from "../../fairness/table-form.js";

const SAMPLE = {
  group: ["sex"],
  label: "succeeded",
  goal: "dp",
  blind: true,
  ignore: ["ethnicity", "age", "screening_score", "shortlisted"],
};
const { label, score, goal, _method: method } = form.elements;
const features = part("features").querySelector(".ticks");

function fill(choices) {
  const given = label.value && choices.label_positive;
  suggest(label);
  pickValues(label, "label_positive", given);
  if (choices.goal) goal.value = choices.goal;
  if (choices.blind || choices.repair) method.value = choices.blind ? "blind" : "repair";
  const isUsed = (name) => (choices.feature?.includes(name) ?? true) && ![...(choices.ignore ?? []), choices.decision].includes(name);
  features.replaceChildren(...names().map((name) => tick("_feature", name, isUsed(name))));
  for (const box of features.querySelectorAll("input")) {
    box.after(make("input", { type: "hidden", name: "ignore", value: box.value }));
  }
}

form.addEventListener("change", () => {
  if (!table) return;
  part("features").hidden = method.value === "repair" && Boolean(score.value);
  const taken = [...ticked(part("groups")), label.value, score.value];
  for (const box of features.querySelectorAll("[type=checkbox]")) {
    box.parentElement.hidden = taken.includes(box.value);
    box.nextElementSibling.disabled = box.checked;
  }
});
offerTable(fill, SAMPLE);
