"""Check the audit against reference.json, and measure the fixes on held-out rows.

python -m benchmarks.fairness_figures SAMPLES/tables
"""

import argparse
import json
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from processing.fairness.audit import audit_file
from processing.fairness.fix.findings import near_guessing
from processing.fairness.fix.mitigate import mitigate_file
from processing.fairness.options import AuditOptions, MitigateOptions
from processing.tools import Report, Source

Pairs = Iterator[tuple[Any, Any]]  # the reference's figure, and ours
TWO_RACES = ("race=African-American,Caucasian",)
ADULT = {"group": ("sex",), "label": "income-per-year", "label_positive": ">50K"}
COMPAS = {
    "group": ("race",),
    "label": "two_year_recid",
    "only": TWO_RACES,
    "ignore": ("is_recid", "decile_score", "score_text"),
}
FIXES: list[dict[str, Any]] = [
    {"repair": True},
    {"blind": True},
    {"blind": True, "penalty": "gaussian"},
    {"blind": True, "model": "svm"},
]
SPLITS = 5


def audited(path: Path, **options: Any) -> Report:
    return audit_file(Source(path, path.name), AuditOptions(**options))


def table_pairs(expected: Report, table: Report, adverse: Report | None = None) -> Pairs:
    yield sorted(expected["groups"]), sorted("|".join(row["group"]) for row in table["groups"])
    for at, row in enumerate(table["groups"]):
        if adverse:
            other = adverse["groups"][at]
            row = row | {"not_selected_rate": other["favourable_rate"]}
            row["not_selected_impact_ratio"] = other["impact_ratio"]
        yield from (
            (v, row[name]) for name, v in expected["groups"]["|".join(row["group"])].items()
        )
    yield expected["highest_group"], "|".join(table["reference"])
    yield expected["demographic_parity_difference"], table["dp_gap"]
    yield expected["demographic_parity_ratio"], min(row["impact_ratio"] for row in table["groups"])
    if adverse:
        yield expected["equalized_odds_difference"], table["eo_gap"]


def compas_pairs(expected: Report, path: Path) -> Pairs:
    rule = {"score": "decile_score", "label": "two_year_recid"}
    plain, adverse = (
        audited(path, group=("race", "sex"), threshold=5, adverse=bad, **rule)
        for bad in (False, True)
    )
    yield expected["rows"], plain["rows"]
    for at, name in enumerate(("by_race", "by_sex", "by_race_sex")):
        yield from table_pairs(expected[name], plain["tables"][at], adverse["tables"][at])
    everyone = audited(path, group=("age",), bands=("age<1000",), threshold=5, **rule)
    yield expected["overall_auc"], everyone["tables"][0]["groups"][0]["auc"]
    two = expected["african_american_vs_caucasian"]
    for point in two["sweep"]:
        report = audited(
            path, group=("race",), only=TWO_RACES, threshold=point["threshold"], **rule
        )
        (table,) = report["tables"]
        at = table["sweep"]["thresholds"].index(point["threshold"])
        for name in ("dp_gap", "eo_gap", "tpr_gap", "fpr_gap"):
            yield from ((point[name], ours) for ours in (table[name], table["sweep"][name][at]))
    yield two["rows"], report["rows"]
    for goal in ("dp", "eo"):
        yield two[f"worst_{goal}"][f"{goal}_gap"], table[f"worst_{goal}_gap"]
        yield two[f"worst_{goal}"]["threshold"], table[f"worst_{goal}"]["threshold"]
    rates = [round(100 * row[name], 2) for name in ("fpr", "fnr") for row in two_races(plain)]
    yield expected["propublica_check"]["got"], rates


def two_races(report: Report) -> list[Report]:
    rows = report["tables"][0]["groups"]
    return [row for row in rows if row["group"][0] in ("African-American", "Caucasian")]


def reference_pairs(samples: Path) -> Pairs:
    expected = json.loads((samples / "reference.json").read_text())
    yield from compas_pairs(expected["compas"], samples / "compas.csv")
    ricci = audited(
        samples / "ricci.csv", group=("Race",), score="Combine", threshold=70, within="Position"
    )
    resume = audited(samples / "resume.csv", group=("race",), decision="call")
    for name, report in {"ricci": ricci, "resume": resume}.items():
        yield expected[name]["rows"], report["rows"]
        yield from table_pairs(expected[name]["by_race"], report["tables"][0])
    for part in ricci["within"]["parts"]:
        yield from table_pairs(
            expected["ricci"]["by_position_then_race"][part["value"]], part["tables"][0]
        )


def check_reference(samples: Path) -> None:
    errors = []
    for theirs, ours in reference_pairs(samples):
        numeric = isinstance(theirs, int | float)
        errors.append(abs(theirs - ours) if numeric else float(theirs != ours))
    print(f"reference.json: {len(errors)} figures, the largest difference {max(errors):.1e}")


def measure_fix(path: Path, columns: dict[str, Any], goal: str, fix: dict[str, Any]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        reports = [
            mitigate_file(
                Source(path, path.name),
                MitigateOptions(goal=goal, seed=seed, **columns, **fix),
                Path(folder),
            )
            for seed in range(SPLITS)
        ]
    figures = [
        f"{name} "
        + " to ".join(
            f"{statistics.mean(r[when][name] for r in reports):.4f}" for when in ("before", "after")
        )
        for name in ("accuracy", f"worst_{goal}_gap")
    ]
    guesses = sum(map(near_guessing, reports))
    print(f"{path.name} {goal} {fix}: {', '.join(figures)}; near guessing in {guesses} splits")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="the folder with reference.json and its tables")
    samples = parser.parse_args().samples
    check_reference(samples)
    for name, columns, fixes in (("adult.csv.gz", ADULT, FIXES), ("compas.csv", COMPAS, FIXES[:2])):
        for goal in ("dp", "eo"):
            for fix in fixes:
                measure_fix(samples / name, columns, goal, fix)


if __name__ == "__main__":
    main()
