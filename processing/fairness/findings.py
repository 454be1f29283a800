"""An audit's findings in plain sentences, table by table and the weightiest first."""

from collections.abc import Iterable, Iterator
from statistics import NormalDist

from processing.fairness.measures import FOUR_FIFTHS, Figures
from processing.fairness.wording import (
    GOALS,
    columns_name,
    group_name,
    listed,
    part_name,
    percent,
    points,
    ratio,
)
from processing.tools import Report
from processing.wording import counted

Finding = tuple[str, str]
CONCERN, CAUTION, CLEAR = LEVELS = ("concern", "caution", "clear")
NOTABLE_GAP = 0.05  # a smaller gap can be certain in a large table, and still slight
MOST_NAMED = 5


def audit_findings(report: Report) -> list[dict[str, str]]:
    found = []
    for table in report["tables"]:
        checks = (_impact, _errors, _thresholds, _calibration, _coverage)
        own = (finding for check in checks for finding in check(table, report))
        found += ranked(own, f"By {columns_name(table['by'])}")
    if within := report["within"]:
        for at, table in enumerate(within["combined"]):
            about = f"By {columns_name(table['by'])}, within each {within['column']}"
            found += ranked(_within(within, at), about)
    return found


def ranked(found: Iterable[Finding], about: str = "") -> list[dict[str, str]]:
    return [
        {"level": level, "about": about, "text": text[0].upper() + text[1:]}
        for level, text in sorted(found, key=lambda finding: LEVELS.index(finding[0]))
    ]


def summary(report: Report) -> str:
    """The outcome in a line that quotes nothing from the table."""
    levels = [finding["level"] for finding in report["findings"]]
    lacking = f", leaving out {report['left_out']:,} incomplete" if report["left_out"] else ""
    return (
        f"Audited {counted(report['rows'], 'row')}{lacking}: "
        f"{counted(levels.count(CONCERN), 'finding')} "
        f"of concern, and {levels.count(CAUTION)} to read with caution."
    )


def _name(row: Figures) -> str:
    return group_name(row["group"])


def _judged(table: Figures) -> list[Figures]:
    """The groups as the findings judge them: against a large reference, where there is one."""
    if table["large_reference"]:
        return [row | row["against_large"] for row in table["groups"] if "against_large" in row]
    return table["groups"]


def _impact(table: Figures, report: Report) -> Iterator[Finding]:
    rows = _judged(table)
    if not rows or rows[0]["impact_ratio"] is None:
        reason = rows[0]["undefined"]["impact_ratio"] if rows else "no row has a group"
        yield CAUTION, f"impact ratios are undefined, since {reason}. Nothing passes or fails."
        return
    base = next(r for r in rows if r["group"] == (table["large_reference"] or table["reference"]))
    good = "not selected" if report["adverse"] else "selected"
    against = f"{_name(base)} ({percent(base['favourable_rate'])} {good})"

    def named(some: list[Figures]) -> str:
        some = sorted(some, key=lambda row: row["impact_ratio"])
        words = [
            f"{_name(r)} ({percent(r['favourable_rate'])}, impact ratio {ratio(r['impact_ratio'])})"
            for r in some
        ]
        return listed(words, MOST_NAMED)

    below = [row for row in rows if row["four_fifths"] == "below"]
    rule = f"against {against}, the four-fifths rule is not met for"
    if sure := [row for row in below if row["significant"]]:
        yield CONCERN, f"{rule} {named(sure)}. Chance is an unlikely explanation."
    if unsure := [row for row in below if not row["significant"]]:
        yield CAUTION, f"{rule} {named(unsure)}, but with so few people chance could explain it."
    if real := [row for row in rows if row["four_fifths"] == "met" and row["significant"]]:
        yield (
            CAUTION,
            (
                f"against {against}, the four-fifths rule is met for {named(real)}, "
                "yet the shortfall is more than chance would explain."
            ),
        )
    if not below and not real and sum(not row["small"] for row in rows) > 1:
        size = f" of {report['small_below']} rows or more" if table["large_reference"] else ""
        lowest = ratio(min(row["impact_ratio"] for row in rows))
        yield CLEAR, f"every group{size} meets the four-fifths rule. The lowest ratio is {lowest}."


def _errors(table: Figures, report: Report) -> Iterator[Finding]:
    if not report["options"]["label"] or len(table["groups"]) < 2:
        return
    if table["eo_gap"] is None:
        reason = table["undefined"]["eo_gap"]
        yield CAUTION, f"the equalised-odds gap cannot be assessed, since {reason}."
        return
    large = [row for row in table["groups"] if not row["small"]]
    enough = table["worst_eo_gap"] is not None
    rows = large if enough else table["groups"]
    phrases = {
        "fpr": "of those who did not have the outcome, {} were selected all the same, against {}",
        "fnr": "of those who had the outcome, {} were missed, against {}",
    }
    widest = 0.0
    for rate, phrase in phrases.items():
        known = sorted((row for row in rows if row[rate] is not None), key=lambda row: row[rate])
        # The pair that is surely furthest apart, so that a few rows do not hide a large group.
        low = min(known, key=lambda row: row["intervals"][rate][1])
        high = max(known, key=lambda row: row["intervals"][rate][0])
        sure = high["intervals"][rate][0] > low["intervals"][rate][1]
        if not sure or high[rate] - low[rate] < NOTABLE_GAP:
            low, high, sure = known[0], known[-1], False
        widest = max(widest, high[rate] - low[rate])
        if high[rate] - low[rate] >= NOTABLE_GAP:
            text = phrase.format(*(f"{percent(row[rate])} of {_name(row)}" for row in (high, low)))
            doubt = "" if sure else " Chance could explain it."
            yield CONCERN if sure else CAUTION, f"{text} (the {rate.upper()}).{doubt}"
    if lacking := [_name(row) for row in rows if None in (row["tpr"], row["fpr"])]:
        yield CAUTION, f"an error rate is undefined for {listed(lacking, MOST_NAMED)}."
    elif widest < NOTABLE_GAP and enough:
        yield CLEAR, f"error rates differ by at most {points(widest)} at this decision."


def _thresholds(table: Figures, report: Report) -> Iterator[Finding]:
    if report["threshold"] is None:
        return
    for goal, what in GOALS.items():
        if not (worst := table[f"worst_{goal}"]):
            continue
        gap, chance = table[f"worst_{goal}_gap"], worst["noise"]
        text = f"over every threshold, {what} differ by up to {points(gap)}"
        text += f", at a threshold of {worst['threshold']:.6g}" if gap else ""
        if gap > chance["rare"]:
            level = CONCERN if gap >= NOTABLE_GAP else CAUTION
            yield level, f"{text}. Chance alone would give about {points(chance['typical'])}."
        else:
            level = CLEAR if gap < NOTABLE_GAP else CAUTION
            yield (
                level,
                f"{text}. Chance alone can give {points(chance['rare'])} in groups this size.",
            )


def _calibration(table: Figures, report: Report) -> Iterator[Finding]:
    # Of many groups, one would leave its 95% interval by chance, so widen it for their number.
    edge = NormalDist().inv_cdf
    wider = edge(0.025 / max(1, len(table["groups"]) - 1)) / edge(0.025)
    apart = [
        f"{points(abs(found['gap']))} {'more' if found['gap'] > 0 else 'less'} often in "
        f"{_name(row)}"
        for row in table["groups"]
        if (found := row["calibration"])
        and not row["small"]
        and abs(found["gap"]) >= NOTABLE_GAP
        and abs(found["gap"]) > wider * (found["interval"][1] - found["gap"])
    ]
    if apart:
        yield (
            CAUTION,
            (
                "a score does not mean the same in every group. At the same scores, the outcome "
                f"followed {listed(apart, MOST_NAMED)} than overall."
            ),
        )


def _coverage(table: Figures, report: Report) -> Iterator[Finding]:
    if small := [row for row in table["groups"] if row["small"]]:
        names = listed((f"{_name(row)} ({row['count']})" for row in small), MOST_NAMED)
        text = f"too small to judge, with under {report['small_below']} rows: {names}."
        text += " The worst gaps leave such groups out."
        if small[0]["reference_small"] and small[0]["impact_ratio"] is not None:
            text += f" One of them, {group_name(table['reference'])}, is the best-off group"
            text += " and so sets the impact ratios."
        if table["large_reference"]:
            text += f" These findings compare with {group_name(table['large_reference'])} instead."
        yield CAUTION, text
    if table["unknown"]:
        yield (
            CAUTION,
            (
                f"{table['unknown']:,} of {report['rows']:,} rows have no group "
                f"({table['unknown_selected']:,} of them selected), and are in no comparison."
            ),
        )


def _within(within: Figures, at: int) -> Iterator[Finding]:
    failing = {
        part_name(part["value"]): any(row["significant"] for row in below)
        for part in within["parts"]
        if (below := [r for r in _judged(part["tables"][at]) if r["four_fifths"] == "below"])
    }
    if failing:
        doubt = "" if any(failing.values()) else " In each alone, chance could explain it."
        names = listed(sorted(failing, key=lambda name: not failing[name]), MOST_NAMED)
        count = f"{len(failing):,} of {len(within['parts']):,}"
        yield (
            CAUTION if doubt else CONCERN,
            f"the four-fifths rule is not met in {count}: {names}.{doubt}",
        )
    yield from _pooled(within["combined"][at], doubtful=bool(failing))


def _pooled(combined: Figures, doubtful: bool) -> Iterator[Finding]:
    pooled = [row for row in combined["groups"] if row["impact_ratio"] is not None]
    if not pooled:
        return
    large = [row for row in pooled if not row["small"]]
    ordered = sorted(large or pooled, key=lambda row: row["impact_ratio"])
    lowest, highest, reference = ordered[0], ordered[-1], group_name(combined["reference"])
    # The group that is best off overall can be the worse off in every part: Simpson's paradox.
    turned = highest["impact_ratio"] * FOUR_FIFTHS > 1
    if turned:
        text = (
            f"comparing like with like, the order turns round: {reference} has an impact ratio of "
            f"{ratio(1 / highest['impact_ratio'])} against {_name(highest)}."
        )
        yield CONCERN if highest["significant"] else CAUTION, text
    low = lowest["impact_ratio"] < float(FOUR_FIFTHS)
    if low or not turned:
        text = (
            f"comparing like with like, the lowest impact ratio against {reference} is "
            f"{ratio(lowest['impact_ratio'])}, for {_name(lowest)}."
        )
        level = CAUTION if low or doubtful or not large else CLEAR
        yield CONCERN if low and lowest["significant"] else level, text
