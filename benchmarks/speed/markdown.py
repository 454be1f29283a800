"""Prints tables a row at a time, and judges each figure that has a target."""

from dataclasses import dataclass, field

from benchmarks.commands import Cost


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|", flush=True)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value < 10 else f"{value:.1f} s"


def time_and_memory(cost: Cost) -> str:
    return f"{seconds(cost.wall_s)}, {cost.peak_mib:.0f} MiB"


@dataclass
class Targets:
    """Its methods return a figure as a cell. `shown` is the figure's format."""

    met: int = 0
    missed: list[str] = field(default_factory=list)

    def at_most(self, limit: float, figure: float, shown: str, what: str) -> str:
        aim = f"at most {shown.format(limit)}"
        return self.judged(figure <= limit, shown.format(figure), aim, what)

    def at_least(self, limit: float, figure: float, shown: str, what: str) -> str:
        aim = f"at least {shown.format(limit)}"
        return self.judged(figure >= limit, shown.format(figure), aim, what)

    def judged(self, met: bool, figure: str, aim: str, what: str) -> str:
        if met:
            self.met += 1
            return f"{figure} met"
        self.missed.append(f"- {what}: {figure}, against {aim}.")
        return f"**{figure} missed**"

    def summary(self) -> str:
        count = f"{self.met} of {self.met + len(self.missed)} targets are met."
        return "\n".join([f"{count} These are missed:\n", *self.missed]) if self.missed else count
