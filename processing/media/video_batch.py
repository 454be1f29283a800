"""Many videos with one setting give one ZIP. A video that fails stops no other."""

import errno
import os
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Protocol

from processing import limits
from processing.errors import BadFile, BadInput
from processing.media import collection
from processing.media.collection import UNREADABLE, Member
from processing.media.formats import VIDEO_SUFFIXES
from processing.media.naming import Names
from processing.tools import Progress, Report, Result, ResultFile, Source, Verdict
from processing.verdicts import tally, worst

Edit = Callable[[Source, Path, Progress], Result]  # writes one video into the given folder


class Recording(Protocol):
    @property
    def name(self) -> str: ...

    def source(self, scratch: Path) -> Source:
        """Return it as one video file, made in `scratch` if it is not one already."""


@dataclass(frozen=True)
class Video:
    name: str
    member: Member

    def source(self, scratch: Path) -> Source:
        if self.member.on_disk:
            if not os.access(self.member.on_disk, os.R_OK):
                raise BadFile(f"You may not read {self.name}. Check its permissions.")
            return Source(self.member.on_disk, self.name)
        if self.member.size_bytes > limits.VIDEO_BYTES:
            limit = f"{limits.VIDEO_BYTES / limits.GIB:g} GiB (AISAFE_MAX_VIDEO_BYTES)"
            raise BadFile(f"{self.name} is over the limit of {limit}.")
        path = scratch / "source"
        with unpacking(self.name), self.member.open() as packed, path.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        return Source(path, self.name)


@dataclass(frozen=True)
class _Refused:
    """A folder or a ZIP that gives nothing. It fails in its turn, as an unreadable video does."""

    name: str
    error: BadFile

    def source(self, scratch: Path) -> Source:
        raise self.error


@dataclass(frozen=True)
class Found:
    videos: list[Recording] = field(default_factory=list)
    others: list[Member] = field(default_factory=list)


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise
        raise BadFile(f"{name} is damaged in the ZIP. Pack it again.") from None


def is_batch(sources: Sequence[Source]) -> bool:
    return len(sources) > 1 or collection.is_collection(sources[0])


@contextmanager
def gathered(sources: Sequence[Source]) -> Iterator[Found]:
    """A file given by itself is taken for a video. In a folder or a ZIP, its name must say so."""
    found = Found()
    with ExitStack() as stack:
        for source in _named_apart(sources):
            if not collection.is_collection(source):
                found.videos.append(Video(source.name, Member.of_file(source.path, Path())))
                continue
            try:
                members = stack.enter_context(collection.opened(source)).members
            except BadFile as error:
                found.videos.append(_Refused(source.name, error))
                continue
            if not members and len(sources) > 1:
                found.videos.append(_Refused(source.name, BadFile(f"{source.name} is empty.")))
            prefix = PurePosixPath(source.name if len(sources) > 1 else "")
            for member in (replace(each, path=prefix / each.path) for each in members):
                name, suffix = str(member.path), member.path.suffix.lower()
                if suffix in VIDEO_SUFFIXES:
                    found.videos.append(Video(name, member))
                elif suffix == ".zip":
                    nested = BadFile(f"{name} is a ZIP inside another input. Give it by itself.")
                    found.videos.append(_Refused(name, nested))
                else:
                    found.others.append(member)
        yield found


def _named_apart(sources: Sequence[Source]) -> Iterator[Source]:
    """Namesakes go by the paths that were typed, or where there are none, by their order."""
    counts, names = Counter(source.name for source in sources), Names()
    for source in sources:
        typed = counts[source.name] > 1 and source.path.name == source.name
        stem, suffix = os.path.splitext(source.path.as_posix() if typed else source.name)  # noqa: PTH122
        yield replace(source, name=names.take(stem, suffix))


def edit_only(
    recordings: Sequence[Recording], edit: Edit, folder: Path, notes: list[str], progress: Progress
) -> Result:
    """Give a video, and not a ZIP, for a batch of one."""
    if len(recordings) > 1:
        raise BadInput(f"There are {len(recordings)} videos, so OUT must end in .zip.")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        result = edit(recordings[0].source(Path(scratch)), folder, progress)
    return replace(result, report=result.report | {"notes": notes + result.report["notes"]})


def pack(
    archive: Path,
    recordings: dict[str, Recording],
    edit: Edit,
    progress: Progress,
    brief: Callable[[str, Result], Report],
) -> list[Report]:
    """Edit each recording, and put what may be delivered in `archive`, under its key.

    Only what `brief` takes from each key and result is kept, so memory stays small. The result of
    an unreadable recording has the cause as its private `problem`, since that names the original.
    """
    briefs, errors = [], []
    with zipfile.ZipFile(archive, "w") as packed:
        for index, (name, recording) in enumerate(recordings.items()):
            with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
                told = _one_of(progress, index, len(recordings))
                try:
                    result = edit(recording.source(Path(scratch)), Path(scratch), told)
                except BadInput as error:
                    errors.append(type(error)(str(error)))  # its traceback would hold frames
                    private = {"problem": str(error)}
                    result = Result("It could not be read.", {}, (), Verdict.NOT_PROTECTED, private)
                for file in result.files:
                    packed.write(file.path, name)
            briefs.append(brief(name, result))
    if len(errors) == len(recordings):
        raise errors[0]
    return briefs


def _one_of(progress: Progress, index: int, count: int) -> Progress:
    def tell(share: float, stage: str, interim: Report | None = None, /) -> None:
        progress((index + share) / count, f"{index + 1} of {count}: {stage}")

    return tell


def result_of(report: Report, files: tuple[ResultFile, ...], private_report: Report) -> Result:
    """Judge a batch by the `verdict` of each of the report's `videos`."""
    verdicts = [Verdict(row["verdict"]) for row in report["videos"]]
    failed = verdicts.count(Verdict.NOT_PROTECTED)
    return Result(
        tally(verdicts, "video"),
        report,
        files if failed < len(verdicts) else (),
        worst(verdicts),
        private_report,
        delivered_in_part=0 < failed < len(verdicts),
    )
