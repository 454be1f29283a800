"""`anonymize`: one video gives a video, and a data set gives a ZIP with neutral names."""

import secrets
import zipfile
from collections.abc import Sequence
from pathlib import Path

from processing.anonymize import tables
from processing.anonymize.outcome import describe_options, result_of
from processing.anonymize.recordings import FEWEST_FRAMES, Frames, frames_in
from processing.anonymize.tool import NAMES, USUAL_FPS, Options
from processing.anonymize.video import anonymize_video
from processing.csv_files import as_csv
from processing.errors import BadFile, BadInput
from processing.media import video_batch
from processing.media.video_batch import Edit, Recording
from processing.tools import Progress, Report, Result, ResultFile, Source, no_progress

VIDEO_NAME, ZIP_NAME = "anonymised.mp4", "anonymised.zip"


def anonymize(
    sources: Sequence[Source],
    folder: Path,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    progress: Progress = no_progress,
) -> Result:
    """Write into `folder` the anonymised video, or a ZIP of the recordings in `sources`."""

    def edit(video: Source, place: Path, told: Progress) -> Result:
        target = place / VIDEO_NAME
        return result_of(anonymize_video(video, target, options, told), video, target, options)

    if not video_batch.is_batch(sources) and options.format != "zip":
        return edit(sources[0], folder, progress)
    with video_batch.gathered(sources) as found:
        sequences = frames_in(found.others, options.fps)
        recordings: list[Recording] = [*found.videos, *sequences]
        if not recordings:
            given = ", ".join(source.name for source in sources)
            raise BadFile(
                f"There is neither a video nor {FEWEST_FRAMES} or more numbered frames in {given}."
            )
        if len(recordings) > 1 and options.leave:
            raise BadInput("Faces are numbered within one video, so a batch can leave none alone.")
        notes = _notes(sequences, len(found.others))
        if options.format == "mp4":
            return video_batch.edit_only(recordings, edit, folder, notes, progress)
        report = describe_options(options) | {"notes": notes}
        return _many(recordings, edit, report, folder, progress)


def _notes(sequences: Sequence[Frames], files: int) -> list[str]:
    notes = []
    if others := files - sum(len(frames.members) for frames in sequences):
        notes.append(f"Files that are not videos or numbered frames were left out: {others}.")
    if any(not frames.fps and not frames.clock for frames in sequences):
        notes.append(
            f"Numbered frames state no rate, so {USUAL_FPS} a second was assumed. "
            "If that is wrong, every pulse's rate is too: set fps, and run it again."
        )
    return notes


def _many(
    recordings: list[Recording], edit: Edit, report: Report, folder: Path, progress: Progress
) -> Result:
    secrets.SystemRandom().shuffle(recordings)  # or the order would give the old names away
    digits = max(len(str(len(recordings))), 3)
    named = {f"video-{number:0{digits}}.mp4": each for number, each in enumerate(recordings, 1)}

    def brief(file: str, result: Result) -> Report:
        return {
            "check": tables.check_row(file, result),
            "name": tables.name_row(file, named[file], result),
        }

    briefs = video_batch.pack(folder / ZIP_NAME, named, edit, progress, brief)
    rows, names = [each["check"] for each in briefs], [each["name"] for each in briefs]
    with zipfile.ZipFile(folder / ZIP_NAME, "a") as archive:
        archive.writestr(zipfile.ZipInfo(tables.CHECKS), as_csv(rows))
    (folder / NAMES).write_text(as_csv(names), "utf-8-sig", newline="")
    files = (ResultFile(folder / ZIP_NAME), ResultFile(folder / NAMES, True, aside=True))
    private = {"names": {name["file"]: name for name in names}}
    return video_batch.result_of(report | {"videos": rows}, files, private)
