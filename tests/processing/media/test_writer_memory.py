import gc
import weakref

from processing.media.reader import VideoReader
from processing.media.writer import VideoWriter
from tests.videos import ffmpeg, source


def test_a_finished_writer_is_freed_at_once_with_its_codecs(tmp_path):
    """A batch or a worker would otherwise keep every video's codecs until a full collection."""
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=64x64:d=0.2", path := tmp_path / "in.mp4")
    gc.disable()
    try:
        with (
            VideoReader(source(path)) as reader,
            VideoWriter(tmp_path / "out.mp4", reader) as writer,
        ):
            for frame in reader.frames():
                writer.add(frame)
        written = weakref.ref(writer)
        del writer
        assert written() is None
    finally:
        gc.enable()
