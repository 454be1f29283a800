"""How long the commands take to refuse files that are past a limit, with 1 GiB of memory.

python -m benchmarks.refusals
"""

import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.commands import AISAFE, cost_of
from tests.bombs import BOMBS, GIB

COMMANDS = {
    "video": "pulse edit {} out.mp4",
    "photo": "cloak {} --out out",
    "table": "audit {} --group sex --decision hired",
    "archive": "lock train {} --out out --key key",
}


def main() -> None:
    for name, bomb in BOMBS.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            bomb.write(Path(folder, name))
            words = COMMANDS[bomb.kind].format(name).split()
            cost = cost_of("prlimit", f"--data={GIB}", AISAFE, *words, refusal=True)
        figures = f"{cost.wall_s:4.1f} s, {cost.cpu_s:4.1f} s of CPU, {cost.peak_mib:4.0f} MiB"
        print(f"{name:36} {figures}  {cost.printed.strip()[-70:]}")


if __name__ == "__main__":
    main()
