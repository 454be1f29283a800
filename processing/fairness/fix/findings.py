"""What a fix achieved and what it cost, in plain sentences."""

from collections.abc import Iterator

from processing.fairness.findings import CAUTION, CLEAR, CONCERN, NOTABLE_GAP, Finding, ranked
from processing.fairness.names import sounds_like
from processing.fairness.wording import (
    GOALS,
    group_name,
    listed,
    percent,
    points,
    quoted,
    quoted_list,
)
from processing.tools import Report
from processing.wording import counted

# Gains of accuracy over guessing. Between these, one is slight if the fix took most of it.
SLIGHT_GAIN, AMPLE_GAIN = 0.02, 0.1
USES_THE_GROUP = (
    "A repair uses each person's group to decide. That is unlawful for some decisions, hiring in "
    "the United States among them. Take legal advice before you use these scores."
)


def fix_findings(report: Report) -> list[dict[str, str]]:
    return ranked([*_outcome(report), *_caveats(report)])


def near_guessing(report: Report) -> bool:
    before, after = (
        report[when]["accuracy"] - report["guess_accuracy"] for when in ("before", "after")
    )
    return after < min(max(SLIGHT_GAIN, before / 2), AMPLE_GAIN)


def summary(report: Report) -> str:
    """The outcome in a line or two that quote nothing from the table."""
    doubts = " That is little better than guessing." * near_guessing(report)
    doubts += " A feature gives the outcome away: see the findings." * bool(
        report["gives_label_away"]
    )
    return _change(report) + doubts


def _change(report: Report) -> str:
    goal, before, after = report["options"]["goal"], report["before"], report["after"]
    accuracy = f"accuracy went from {percent(before['accuracy'])} to {percent(after['accuracy'])}"
    was, now = before[f"worst_{goal}_gap"], after[f"worst_{goal}_gap"]
    if now is None:
        reason = after["undefined"][f"worst_{goal}_gap"]
        return f"On held-out rows {accuracy}. The gap cannot be measured there, since {reason}."
    return (
        f"On held-out rows the worst gap in {GOALS[goal]} went from {100 * was:.1f} to "
        f"{points(now)}, and {accuracy}."
    )


def _outcome(report: Report) -> Iterator[Finding]:
    goal, after = report["options"]["goal"], report["after"]
    gap, worst = after[f"worst_{goal}_gap"], after[f"worst_{goal}"]
    if gap is None:
        yield CAUTION, _change(report)
    elif gap <= worst["noise"]["rare"]:
        level = CLEAR if gap < 2 * NOTABLE_GAP and not near_guessing(report) else CAUTION
        chance = f"Chance alone can give {points(worst['noise']['rare'])} in groups this size."
        yield level, f"{_change(report)} {chance}"
    else:
        chance = (
            f"Some gap remains: chance alone would give about {points(worst['noise']['typical'])}."
        )
        yield CAUTION if gap >= NOTABLE_GAP else CLEAR, f"{_change(report)} {chance}"
    if near_guessing(report):
        yield (
            CONCERN,
            (
                "The fair scores are little better than guessing: "
                f"{percent(after['accuracy'])} right, "
                "where always giving the commoner outcome is "
                f"{percent(report['guess_accuracy'])} right."
            ),
        )
    other = "eo" if goal == "dp" else "dp"
    was, now = report["before"][f"worst_{other}_gap"], after[f"worst_{other}_gap"]
    if now is not None and now > max(NOTABLE_GAP, after[f"worst_{other}"]["noise"]["rare"]):
        yield (
            CAUTION,
            (
                f"The worst gap in {GOALS[other]} is {points(now)}, "
                f"and was {100 * was:.1f}. Where the "
                "outcome is commoner in one group, useful scores cannot close both gaps."
            ),
        )


def _caveats(report: Report) -> Iterator[Finding]:
    for name, accuracy in report["gives_label_away"].items():
        yield (
            CONCERN,
            (
                f"The feature {quoted(name)} gives the outcome away: "
                f"alone it is {accuracy} right. If "
                "it is not known when the decision is made, leave it out and fit again."
            ),
        )
    for name, accuracy in report["gives_group_away"].items():
        yield (
            CAUTION,
            (
                f"The feature {quoted(name)} gives the group away ({accuracy} right), "
                "so a model that "
                "uses it is blind in name only."
            ),
        )
    used = [feature["name"] for feature in report["features"]]
    if protected := [name for name in used if sounds_like(name, "protected")]:
        yield (
            CAUTION,
            (
                f"The model decides partly by {quoted_list(protected)}, which the law may forbid. "
                "If so, leave that out of the features and fit again."
            ),
        )
    if report["options"]["repair"]:
        yield CAUTION, USES_THE_GROUP
        if report["options"]["goal"] == "eo":
            yield (
                CAUTION,
                (
                    "Equal error rates are reached by lot: two people of one group with the same "
                    "score can get different new scores."
                ),
            )
    if report["unmatched"]:
        names = listed(map(group_name, report["unmatched"]))
        yield CAUTION, f"Too small to be matched, so the fix promises nothing for: {names}."
    if report["unknown"]:
        yield (
            CAUTION,
            f"Scored, but in no gap for having no group: {counted(report['unknown'], 'row')}.",
        )
