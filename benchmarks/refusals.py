"""How long the commands take to refuse files that are past a limit, with 1 GiB of memory.

python -m benchmarks.refusals
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.bombs import BOMBS, GIB

AISAFE = Path(sys.executable).with_name("aisafe")
COMMANDS = {
    "video": "pulse edit {} out.mp4",
    "photo": "cloak {} --out out",
    "table": "audit {} --group sex --decision hired",
    "archive": "lock train {} --out out --key key",
}


def refuse(kind: str, name: str, folder: str) -> tuple[float, float, float, str]:
    """Return the wall time, the processor time, the peak MiB and the message."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [AISAFE, *COMMANDS[kind].format(name).split()],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (GIB, GIB)),
    )
    message = process.stderr.read().strip()
    _, _, used = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - started
    return wall_s, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, message


def main() -> None:
    for name, bomb in BOMBS.items():
        with tempfile.TemporaryDirectory() as folder:
            bomb.write(Path(folder, name))
            wall_s, cpu_s, mib, message = refuse(bomb.kind, name, folder)
        print(f"{name:36} {wall_s:4.1f} s, {cpu_s:4.1f} s of CPU, {mib:4.0f} MiB  {message[-70:]}")


if __name__ == "__main__":
    main()
