"""The audit: every figure for every table of groups, as the report's JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.fairness import gaps, measures, statistics
from processing.fairness.calibration import calibrate
from processing.fairness.decisions import Decisions, read_decisions
from processing.fairness.findings import audit_findings
from processing.fairness.groups import SMALL, intersect, split_rows
from processing.fairness.law144 import law_144
from processing.fairness.measures import Figures, Group
from processing.fairness.options import AuditOptions
from processing.fairness.provenance import fingerprint, recorded
from processing.fairness.tables.categories import Categories
from processing.fairness.wording import quoted
from processing.tools import Progress, Report, Source, no_progress

FORMAT = {"format": "aisafe-audit", "version": 1}


def audit_file(
    source: Source,
    options: AuditOptions,
    folder: Path | None = None,
    progress: Progress = no_progress,
) -> Report:
    progress(0.0, "Reading the table")
    with fingerprint(source) as file:
        decisions, account = read_decisions(source, options, folder)
        progress(0.4, "Comparing the groups")
        figures = audit(decisions)
    report = {**FORMAT, **asdict(account), **figures}
    report |= {"file": file.result(), "options": recorded(options)}
    return {"findings": audit_findings(report), **report}


def audit(decisions: Decisions) -> Report:
    """A table for each group column and for their intersection, overall and within each part."""
    tables = _tables(decisions, detailed=True)
    return {
        "rows": len(decisions.selected),
        "threshold": decisions.threshold,
        "adverse": decisions.adverse,
        "small_below": SMALL,
        "tables": tables,
        "within": _within(decisions, decisions.within, tables) if decisions.within else None,
    }


def _tables(decisions: Decisions, detailed: bool) -> list[Figures]:
    columns = decisions.groups
    sets = [[column] for column in columns] + ([columns] if len(columns) > 1 else [])
    median = None if decisions.scores is None else _median(decisions.scores)
    return [_table(decisions, by, median, detailed) for by in sets]


def _median(scores: np.ndarray) -> float:
    half = len(scores) // 2
    parted = np.partition(scores, half)
    return float(parted[half] if len(scores) % 2 else parted[:half].max() / 2 + parted[half] / 2)


def _table(
    decisions: Decisions, by: Sequence[Categories], median: float | None, detailed: bool
) -> Figures:
    scored, adverse = decisions.scores is not None, decisions.adverse
    scores = decisions.selected.astype(np.float32) if decisions.scores is None else decisions.scores
    threshold = 1.0 if decisions.threshold is None else decisions.threshold
    *groups, unknown = gaps.sort_groups(intersect(by), scores, decisions.outcomes)
    rows = [measures.group_figures(group, threshold, adverse, scored) for group in groups]
    table: Figures = {
        "by": [column.name for column in by],
        "unknown": unknown.count,
        "unknown_selected": measures.selected(unknown.scores, threshold),
        **_compare(groups, rows, threshold, adverse),
        "undefined": {},
    }
    _merge(table, gaps.gaps_at(groups, threshold))
    _merge(table, gaps.worst_gaps(groups))
    worst = [table[name] for name in ("worst_dp", "worst_eo") if table[name]]
    if not scored:
        for place in worst:
            place["threshold"] = None
    table["groups"] = rows
    table["calibration_bands"] = _calibrate(groups, rows, scored)
    table["law_144"] = law_144(groups, len(scores), threshold, median, adverse)
    special = [threshold, *(place["threshold"] for place in worst)]
    table["sweep"] = (
        gaps.sweep(groups, special, adverse) if scored and detailed and groups else None
    )
    return table


def _merge(figures: Figures, more: Figures) -> None:
    for name, value in more.items():
        figures[name] = figures[name] | value if name in ("intervals", "undefined") else value


def _compare(groups: list[Group], rows: list[Figures], threshold: float, adverse: bool) -> Figures:
    """Compare with the best-off group and, if that is small, with the best-off large one too."""
    shares = [measures.favoured(group, threshold, adverse) for group in groups]
    best = measures.best_off(shares, range(len(groups)))
    if best is None:
        return {"reference": None, "large_reference": None}
    for row, compared in zip(rows, measures.compare(shares, best), strict=True):
        _merge(row, compared)
        row["reference_small"] = groups[best].small
    found: Figures = {"reference": list(groups[best].name), "large_reference": None}
    large = [at for at, group in enumerate(groups) if not group.small]
    if groups[best].small and len(large) > 1:
        second = measures.best_off(shares, large)
        assert second is not None
        found["large_reference"] = list(groups[second].name)
        among = measures.compare([shares[at] for at in large], large.index(second))
        for at, compared in zip(large, among, strict=True):
            rows[at]["against_large"] = compared
    return found


def _calibrate(groups: list[Group], rows: list[Figures], scored: bool) -> list[list[float]]:
    known = bool(groups) and groups[0].positives is not None
    bands, found = calibrate(groups) if scored and known else ([], [None] * len(groups))
    for row, calibration in zip(rows, found, strict=True):
        row["calibration"] = calibration
        if calibration is None:
            measures.undefined(row, row["undefined"]["auc"], "calibration")
    return bands


def _within(decisions: Decisions, column: Categories, overall: list[Figures]) -> Figures:
    members = split_rows(column.codes, len(column.values))
    parts: list[Figures] = []
    size = 0
    for value, rows in zip([*column.values, None], members, strict=True):
        if not len(rows):
            continue
        tables = _tables(decisions.take(rows), detailed=False)
        parts.append({"value": value, "rows": len(rows), "tables": tables})
        size += sum(len(table["groups"]) for table in tables)
        if size > limits.REPORT_GROUPS:
            raise BadInput(
                f"Auditing within {quoted(column.name)} gives more than {limits.REPORT_GROUPS:,} "
                "groups in all (AISAFE_MAX_REPORT_GROUPS). Keep only some of its values (--only)."
            )
    combined = [
        _combine(table, [part["tables"][at] for part in parts], decisions.adverse)
        for at, table in enumerate(overall)
    ]
    return {"column": column.name, "parts": parts, "combined": combined}


def _combine(overall: Figures, parts: list[Figures], adverse: bool) -> Figures:
    """Compare like with like: each group against one reference, part by part, then pooled."""
    reference = overall["large_reference"] or overall["reference"]
    strata: dict[tuple[str, ...], list[tuple[int, int, int, int]]] = {}
    for table in parts:
        counts = {
            tuple(row["group"]): (
                row["count"] - row["selected"] if adverse else row["selected"],
                row["count"],
            )
            for row in table["groups"]
        }
        if base := counts.pop(tuple(reference or ()), None):
            for name, own in counts.items():
                strata.setdefault(name, []).append((*own, *base))
    rows = []
    others = [row for row in overall["groups"] if row["group"] != reference]
    for row in others:
        found = statistics.mantel_haenszel(strata.get(tuple(row["group"]), []))
        ratio, p_value = found or (None, None)
        significant = None if p_value is None else p_value < statistics.ALPHA / len(others)
        pooled = {"impact_ratio": ratio, "p_value": p_value, "significant": significant}
        rows.append({name: row[name] for name in ("group", "count", "small")} | pooled)
    return {"by": overall["by"], "reference": reference, "groups": rows}
