"""What `anonymize` prints."""

from processing.tools import Result
from processing.verdicts import headline, in_words


def for_terminal(result: Result) -> str:
    report = result.report
    lines = [headline(result)]
    for row in report.get("videos", ()):
        old = result.private_report["names"][row["file"]]
        outcome = f"{in_words(row['verdict'])}. {old['problem'] or row['summary']}"
        lines.append(f"{row['file']}, from {old['original']}: {outcome}")
    for face in report.get("faces", ()):
        parts = [f"Face {face['face']}, {face['first_s']:.1f} to {face['last_s']:.1f} s"]
        parts += ["left alone"] * face["left_alone"]
        for match in (m for m in face["matches"] if m["matched_before"] is not None):
            shares = f"{match['matched_before']:.0%} before, {match['matched_after']:.0%} after"
            parts.append(f"{match['recogniser']} matched {shares}")
        lines.append("; ".join(parts))
    if runs := ", ".join(f"{first}-{last}" for first, last in report.get("doubtful_frames", ())):
        lines.append(f"Doubtful frames, covered more widely: {runs}")
    for pulse in (pulse for pulse in report.get("pulses", ()) if pulse.get("correlation")):
        lines.append(
            f"The pulse's waveform correlates {pulse['correlation']:.2f} with the original's."
        )
    lines += [*report["notes"], f"What can still identify: {report['still_identifies']}"]
    return "\n".join([*lines, *filter(None, [report["warning"]])])
