import { listed, require, ticked } from "../../fairness/controls.js";
import { column, form, offerTable, part, pickValues, suggest, table } from "../../fairness/table-form.js";

const SAMPLE = {
  group: ["sex", "ethnicity"],
  score: "screening_score",
  threshold: 60,
  adverse: false,
  label: "succeeded",
};
const { decision, score, threshold, label, within, blank, adverse, _kind: kind } = form.elements;
let selectedValues, outcomeValues;

function fill(choices) {
  const isKnown = Boolean(decision.value || score.value);
  suggest(decision);
  suggest(score);
  if (!isKnown) suggest(label);
  const byScore = isKnown ? column(choices.score) : !decision.value && score.value;
  kind.value = byScore ? "score" : "decision";
  threshold.value = (isKnown && choices.threshold) ?? "";
  blank.value = choices.blank ?? "";
  // Only an answer that the user gave for these very columns is kept. It is never suggested.
  for (const radio of adverse) radio.checked = isKnown && radio.value === String(choices.adverse);
  selectedValues = pickValues(decision, "positive", isKnown && choices.positive);
  outcomeValues = pickValues(label, "label_positive", isKnown && choices.label_positive);
}

function describeColumns() {
  const values = column(decision.value)?.values;
  const hasBlanks = Boolean(values) && values.reduce((sum, { count }) => sum + count, 0) < table.rows;
  part("blank").hidden = blank.disabled = !hasBlanks && table.whole;
  blank.required = hasBlanks;
  const { low, high, percent } = column(score.value) ?? {};
  const [from, to] = [low, high].map((end) => `${Number(end?.toPrecision(6))}${percent ? "%" : ""}`);
  form.querySelector("#help-threshold").textContent = low === undefined ? "" : `Scores run from ${from} to ${to}.`;
}

/** The name of a column that is chosen for two roles, which also stops the form. */
function checkRoles() {
  const taken = ticked(part("groups"));
  let twice = "";
  for (const select of [kind.value === "score" ? score : decision, label, within]) {
    const isTaken = Boolean(select.value) && taken.includes(select.value);
    require(select, !isTaken, "This column already has another role.");
    if (isTaken) twice ||= select.value;
    taken.push(select.value);
  }
  return twice;
}

function ruleInWords(twice) {
  const anyOf = (picker) => listed(picker.values.map((value) => `“${value}”`), "disjunction");
  const byScore = kind.value === "score";
  const groups = ticked(part("groups"));
  const missing = [
    !groups.length && "tick a group column",
    byScore && !(score.value && threshold.value) && "choose a score and a threshold",
    !byScore && !decision.value && "choose the decision column",
    !byScore && decision.value && !selectedValues.values.length && "say which decision means selected",
    twice && `give ${twice} one role only`,
    !adverse.value && "say whether being selected is good or bad",
  ].filter(Boolean);
  if (missing.length) return `To go on, ${listed(missing)}.`;
  const rule = byScore ? `${score.value} is at least ${threshold.value}` : `${decision.value} is ${anyOf(selectedValues)}`;
  const isBad = adverse.value === "true";
  return [
    `A person is selected when ${rule}.`,
    `That is ${isBad ? "bad" : "good"} for them, so the group selected ${isBad ? "least" : "most"} often is the best off.`,
    outcomeValues.values.length && `Selection is meant to predict that ${label.value} is ${anyOf(outcomeValues)}.`,
    `Groups are compared by ${listed(groups)}${within.value ? `, overall and within each ${within.value}` : ""}.`,
    ...[...form.querySelectorAll("[name=only]")].map(({ value }) => value && `Only rows with ${value} count.`),
  ].filter(Boolean).join(" ");
}

for (const event of ["input", "change"]) {
  form.addEventListener(event, () => {
    if (!table) return;
    describeColumns();
    part("rule").textContent = ruleInWords(checkRoles());
  });
}
offerTable(fill, SAMPLE);
