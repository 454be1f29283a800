"""The choices that the three fairness tools take."""

from dataclasses import dataclass

from processing.tools import option

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
REPORT_FORMATS = ("html", "pdf", "xlsx", "json")
FIX_REPORT_FORMATS = ("html", "pdf", "json")
SCORES_FILE, MODEL_FILE = "scores.csv", "model.json"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How a file is read. Only an ambiguous file needs more than the defaults."""

    only: tuple[str, ...] = option(
        (), label="Keep only", help="COL=A,B keeps the rows where COL is A or B. May be repeated."
    )
    sheet: str | None = option(None, label="Sheet", help="The sheet of a workbook to read.")
    encoding: str = option(
        "utf-8", label="Text encoding", help="A text file's encoding, such as cp1252 or utf-16."
    )
    separator: str | None = option(
        None,
        label="Separator",
        help="What stands between cells. Found from the first rows if not given.",
        choices=tuple(SEPARATORS),
    )
    header_row: int | None = option(
        None,
        label="Header row",
        help="The row that names the columns. Found if not given.",
        minimum=1,
        maximum=200,
    )
    decimal: str | None = option(
        None,
        label="Decimal mark",
        help="The decimal mark, where a number such as 1,234 could be read two ways.",
        choices=("point", "comma"),
    )
    percent: str | None = option(
        None,
        label="Percent signs",
        help="Read 85% as 0.85 (fraction) or as 85 (points), where both would make sense.",
        choices=("fraction", "points"),
    )


@dataclass(frozen=True, kw_only=True)
class Grouping:
    group: tuple[str, ...] = option(
        label="Group columns", help="A column of groups to compare, such as sex. May be repeated."
    )
    bands: tuple[str, ...] = option(
        (),
        label="Bands",
        help="Cut a numeric group column: 'age<25,40' puts 25 and 40 in the band above them, "
        "and 'age<=25,40' in the band below.",
    )
    no_group: tuple[str, ...] = option(
        (),
        label="Values that mean no group",
        help="Values that mean the group is not known, such as Declined. They replace the usual "
        "n/a, null, ? and the like.",
    )


@dataclass(frozen=True, kw_only=True)
class _Audit:
    decision: str | None = option(None, label="Decision column", help="The column of decisions.")
    positive: str | None = option(
        None,
        label="Value that means selected",
        help="The decision that means selected, or several as A,B. "
        "Needed unless the column is 0/1, true/false or yes/no.",
    )
    blank: str | None = option(
        None,
        label="Empty decisions",
        help="Whether an empty decision means not selected (no) or the row is left out (skip).",
        choices=("no", "skip"),
    )
    score: str | None = option(None, label="Score column", help="The column of scores.")
    threshold: float | None = option(
        None, label="Threshold", help="A row is selected when its score is at least this."
    )
    adverse: bool = option(
        False,
        label="Being selected is bad",
        help="Being selected is the bad outcome, as with a risk score.",
    )
    label: str | None = option(
        None, label="True outcome column", help="The column that says what really happened."
    )
    label_positive: str | None = option(
        None,
        label="Outcome that selection predicts",
        help="The true outcome that being selected is meant to predict. "
        "Needed unless the column is 0/1, true/false or yes/no.",
    )
    within: str | None = option(
        None, label="Audit within", help="Also audit each value of this column, such as each job."
    )
    report_format: str = option(
        "all",
        label="Report files",
        help="Which of the report's files to make.",
        choices=("all", *REPORT_FORMATS, "none"),
    )


@dataclass(frozen=True, kw_only=True)
class _Scoring:
    keep: tuple[str, ...] = option(
        (), label="Columns to copy", help="A column to copy beside the new scores, such as an ID."
    )
    seed: int = option(
        0,
        label="Seed",
        help="Fixes what is drawn at random: the held-out rows and the breaking of ties.",
        minimum=0,
        maximum=2**32,
    )


@dataclass(frozen=True, kw_only=True)
class _Mitigate:
    label: str = option(label="True outcome column", help="The column that a score should predict.")
    label_positive: str | None = option(
        None,
        label="Outcome that a high score predicts",
        help="The outcome that a high score predicts. "
        "Needed unless the column is 0/1, true/false or yes/no.",
    )
    goal: str = option(
        label="Goal",
        help="dp: equal selection rates (demographic parity). "
        "eo: equal error rates (equalised odds).",
        choices=("dp", "eo"),
    )
    blind: bool = option(
        False, label="Blind model", help="Train a model that needs no group to decide."
    )
    repair: bool = option(
        False,
        label="Repair the scores",
        help="Adjust scores by group. Unlawful for some decisions, hiring in the US among them.",
    )
    score: str | None = option(
        None,
        label="Score column",
        help="Today's scores, to repair or compare with. A logistic regression's if not given.",
    )
    feature: tuple[str, ...] = option(
        (), label="Features", help="A column to learn from. All other columns if none is given."
    )
    ignore: tuple[str, ...] = option(
        (), label="Not features", help="A column to leave out of the features. May be repeated."
    )
    strength: float | None = option(
        None,
        label="Strength",
        help="From 0 (no fix) to 1. By default 1 for a repair, and for a blind model the "
        "weakest that closes the gap on the training rows.",
        minimum=0,
        maximum=1,
    )
    model: str = option(
        "logistic", label="Model", help="The blind model's kind.", choices=("logistic", "svm")
    )
    penalty: str = option(
        "histogram",
        label="Penalty",
        help="What a blind model matches: whole histograms, or fitted Gaussians.",
        choices=("histogram", "gaussian"),
    )


# A dataclass lists the fields of its last base first, and so do --help and the API's reference.
@dataclass(frozen=True, kw_only=True)
class AuditOptions(Reading, _Audit, Grouping):
    pass


@dataclass(frozen=True, kw_only=True)
class MitigateOptions(Reading, _Scoring, _Mitigate, Grouping):
    pass


@dataclass(frozen=True, kw_only=True)
class RescoreOptions(Reading, _Scoring):
    pass
