"""Train PcadvGAN on three photos of each person, then score those and the unseen fourth.

python -m benchmarks.cloak_pcadvgan SAMPLES JUDGES [--people 10]
"""

import tempfile
import time
from pathlib import Path

from benchmarks.cloak import Panel, Tally, arguments, cloak, people_of, pixels, saved, show_looks
from processing.cloak.pcadvgan.generator_file import NAME


def main() -> None:
    given = arguments(__doc__).parse_args()
    panel = Panel(given.samples, given.judges)
    people = people_of(given.samples, given.half)[: given.people]
    with tempfile.TemporaryDirectory() as scratch:
        for strength in given.strength or ["high"]:
            tallies, files, spent_s = {"trained on": Tally(panel), "unseen": Tally(panel)}, {}, 0.0
            options = {"method": "pcadvgan", "strength": strength}
            for every in people:
                folder = (given.out or Path(scratch)) / strength / every[0].parent.name
                start_s = time.process_time()
                first = cloak(every[:-1], folder / "seen", {}, **options)
                spent_s += time.process_time() - start_s
                generator = {"generator": folder / "seen" / NAME}
                later = cloak(every[-1:], folder / "unseen", generator, **options)
                made = (
                    saved(every[:-1], first, folder / "seen"),
                    saved(every[-1:], later, folder / "unseen"),
                )
                for tally, part in zip(tallies.values(), made, strict=True):
                    files |= part
                    for attack in ("JPEG", "median"):
                        tally.add_person({p: pixels(f) for p, f in part.items()}, every, attack)
            print(f"{strength}: {spent_s / len(people):.1f} CPU seconds to train for a person")
            for name, tally in tallies.items():
                print(f" Photos {name}")
                tally.show()
            show_looks(files)


if __name__ == "__main__":
    main()
