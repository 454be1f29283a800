"""`pulse edit`: one video gives a video, and several give a ZIP that holds nothing but videos."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from processing.errors import BadFile, BadInput
from processing.media import video_batch
from processing.media.naming import Names
from processing.pulse.check import FALSE_ALARM_RATE
from processing.pulse.edit import EDITED, edit_pulse, edit_video, plain_stem, reference_for
from processing.pulse.tool import EditOptions
from processing.tools import Progress, Report, Result, ResultFile, Source, no_progress

ZIP_NAME = "videos-edited.zip"


def edit_pulses(
    videos: Sequence[Source],
    folder: Path,
    options: EditOptions = EditOptions(),  # noqa: B008 (it is frozen)
    like: Source | None = None,
    progress: Progress = no_progress,
) -> Result:
    """`edit_pulse` for any number of videos, and of folders and ZIPs of them."""
    if not video_batch.is_batch(videos) and options.format != "zip":
        return edit_pulse(videos[0], folder, options, like, progress)
    if options.method == "paper":
        raise BadInput("The paper's method takes one video, and writes an .mp4.")
    with video_batch.gathered(videos) as found:
        if not found.videos:
            raise BadFile(f"There is no video in {', '.join(each.name for each in videos)}.")
        if len(found.videos) > 1 and options.face:
            raise BadInput("Faces are numbered within one video, so --face cannot serve several.")
        reference = reference_for(options, like, progress)

        def edit(video: Source, place: Path, told: Progress) -> Result:
            return edit_video(video, place, options, reference, told)

        notes = [f"Files that are not videos were left out: {len(found.others)}."]
        notes *= bool(found.others)
        if options.format == "mp4":
            return video_batch.edit_only(found.videos, edit, folder, notes, progress)
        names = Names()
        named = {names.take(plain_stem(each.name), EDITED): each for each in found.videos}
        rows = video_batch.pack(folder / ZIP_NAME, named, edit, progress, partial(_row, named))
    rates = [row.pop("rates") for row in rows]
    report = {
        "mode": "copy" if reference else "set" if options.bpm else "remove",
        "target_bpm": options.bpm,
        "videos": rows,
        "false_alarm_rate": None if options.no_check else FALSE_ALARM_RATE,
        "notes": notes,
    }
    private = {
        "target_bpm": reference.bpm if reference else options.bpm,
        "videos": [row | {"rates": each} for row, each in zip(rows, rates, strict=True)],
    }
    return video_batch.result_of(report, (ResultFile(folder / ZIP_NAME),), private)


def _row(named: dict[str, video_batch.Recording], file: str, result: Result) -> Report:
    """`kept` is the worst face's. `rates` is private."""
    private = result.private_report
    faces = private.get("faces", [])
    return {
        "name": named[file].name,
        "file": file if result.files else None,
        "verdict": str(result.verdict),
        "summary": private.get("problem") or " ".join([result.summary, *result.report["notes"]]),
        "faces": len(faces),
        "kept": max((face["kept"] for face in faces if face["kept"] is not None), default=None),
        "lost_s": [span for face in faces for span in face["lost_s"]],
        "rates": [
            {"face": face["face"], "before_bpm": before["bpm"], "after_bpm": face["after"]["bpm"]}
            for before, face in zip(private.get("before", []), faces, strict=False)
        ],
    }
