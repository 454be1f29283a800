"""The declarations of `audit`, `mitigate` and `rescore`."""

from pathlib import Path
from typing import Any

from processing import limits
from processing.fairness.options import (
    FIX_REPORT_FORMATS,
    MODEL_FILE,
    REPORT_FORMATS,
    SCORES_FILE,
    AuditOptions,
    MitigateOptions,
    Reading,
    RescoreOptions,
)
from processing.tools import Input, Inputs, Output, Progress, Report, Result, ResultFile, Tool
from processing.wording import counted

TABLE = Input(
    "table",
    "Table",
    "CSV, TSV, XLSX or Parquet, with a row for each person. Text may be gzipped.",
    (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".parquet"),
    limits.TABLE_BYTES,
)
MODEL = Input(
    "model", "Model", "The model.json of a fairness fix.", (".json",), limits.FAIR_MODEL_BYTES
)
READING = ("sheet", "encoding", "separator", "header_row", "decimal")


def _audit(inputs: Inputs, options: AuditOptions, folder: Path, progress: Progress) -> Result:
    from processing.fairness.audit import audit_file
    from processing.fairness.findings import summary
    from processing.fairness.report.files import write_reports

    report = audit_file(inputs["table"][0], options, folder, progress)
    progress(0.8, "Writing the report")
    formats = [name for name in REPORT_FORMATS if options.report_format in (name, "all")]
    return Result(summary(report), report, write_reports(report, folder, formats))


def _mitigate(inputs: Inputs, options: MitigateOptions, folder: Path, progress: Progress) -> Result:
    from processing.fairness.fix.findings import summary
    from processing.fairness.fix.mitigate import mitigate_file
    from processing.fairness.report.files import write_reports

    report = mitigate_file(inputs["table"][0], options, folder, progress)
    progress(0.95, "Writing the report")
    files = (ResultFile(folder / SCORES_FILE), ResultFile(folder / MODEL_FILE))
    reports = write_reports(report, folder, FIX_REPORT_FORMATS)
    return Result(summary(report), report, files + reports)


def _rescore(inputs: Inputs, options: RescoreOptions, folder: Path, progress: Progress) -> Result:
    from processing.fairness.fix.rescore import rescore_file

    progress(0.0, "Scoring the table")
    report = rescore_file(inputs["table"][0], inputs["model"][0], options, folder)
    summary = (
        f"Scored {report['scored']:,} of {counted(report['rows'], 'row')}, "
        f"and selected {report['selected']:,}."
    )
    return Result(summary, report, (ResultFile(folder / SCORES_FILE),))


def _describe_audit(result: Result) -> str:
    from processing.fairness.report.terminal import audit_text

    return audit_text(result.report)


def _describe_fix(result: Result) -> str:
    from processing.fairness.report.terminal import fix_text

    return fix_text(result.report)


def _describe_scores(result: Result) -> str:
    return "\n".join([result.summary, result.report["rule"], *result.report["notes"]])


def _preview(inputs: Inputs, **reading: Any) -> Report:
    from processing.fairness.preview import preview

    return preview(inputs["table"][0], Reading(**reading))


def _sample(folder: Path) -> Path:
    from processing.fairness.sample import write_sample

    return write_sample(folder / "invented-applicants.csv")


def _warm_up() -> None:
    from processing.fairness import audit  # noqa: F401
    from processing.fairness.fix import mitigate  # noqa: F401
    from processing.fairness.report import html, outlines, pdf, spreadsheet  # noqa: F401


AUDIT = Tool(
    name="audit",
    title="Fairness audit",
    summary="See whether a table of decisions treats groups alike, and get a report to hand over.",
    inputs=(TABLE,),
    options_class=AuditOptions,
    output=Output(
        "Write the report to this .html, .pdf, .xlsx or .json file.",
        flag="report",
        required=False,
        suffixes=tuple(f".{name}" for name in REPORT_FORMATS),
        format_option="report_format",
    ),
    run=_audit,
    examples=(
        "aisafe audit hires.xlsx --group sex --group race --decision hired --report audit.pdf",
        "aisafe audit risk.csv --group race --score risk --threshold 5 --adverse --label offended",
        "aisafe audit hires.csv --group age --bands 'age<40' --decision hired --within job",
    ),
    inspect=_preview,
    inspect_options=READING,
    sample=_sample,
    warm_up=_warm_up,
    describe=_describe_audit,
)
MITIGATE = Tool(
    name="mitigate",
    title="Fairness fix",
    summary="Get new scores that treat groups alike at every threshold, and see what that costs.",
    inputs=(TABLE,),
    options_class=MitigateOptions,
    output=Output(
        "The folder for the scores, the model and the report.",
        flag="out",
        folder=True,
        names=(SCORES_FILE, MODEL_FILE, *(f"report.{name}" for name in FIX_REPORT_FORMATS)),
    ),
    run=_mitigate,
    examples=(
        "aisafe mitigate loans.csv --group sex --label repaid --goal eo --blind --out fair",
        "aisafe mitigate loans.csv --group sex --label repaid --goal dp --repair --out fair",
    ),
    inspect=_preview,
    inspect_options=READING,
    sample=_sample,
    warm_up=_warm_up,
    describe=_describe_fix,
)
RESCORE = Tool(
    name="rescore",
    title="Fair scoring",
    summary="Score a new table with the model from a fairness fix.",
    inputs=(TABLE, MODEL),
    options_class=RescoreOptions,
    output=Output("The CSV file for the scores.", flag="out", suffixes=(".csv",)),
    run=_rescore,
    examples=("aisafe rescore new.csv --model fair/model.json --keep id --out scores.csv",),
    inspect=_preview,
    inspect_options=READING,
    describe=_describe_scores,
)
TOOLS = (AUDIT, MITIGATE, RESCORE)
