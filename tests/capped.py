"""`python -m tests.capped KIND FILE...` reads files as the tools do, within 1 GiB of memory.

It prints a line for each: the refusal, if there was one.
"""

import resource
import sys
from pathlib import Path

from processing.errors import BadInput
from processing.fairness.audit import audit_file
from processing.fairness.options import AuditOptions
from processing.media import collection
from processing.media.photo import read_photo
from processing.media.reader import VideoReader
from processing.tools import Source


def read_video(source):
    with VideoReader(source) as reader:
        return sum(1 for _ in reader.frames())


def read_table(source):
    return audit_file(source, AuditOptions(group=("sex",), decision="hired"))


def read_archive(source):
    with collection.opened(source) as found:
        return [member.open().read() for member in found.members]


READERS = {"video": read_video, "photo": read_photo, "table": read_table, "archive": read_archive}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    for path in map(Path, sys.argv[2:]):
        try:
            READERS[sys.argv[1]](Source(path, path.name))
            print("It was read.")
        except BadInput as error:
            print(error)
