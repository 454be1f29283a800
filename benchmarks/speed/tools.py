"""Each tool through the CLI, the API and the page, at three sizes, beside its floor or peer."""

from collections.abc import Callable
from functools import partial

from benchmarks import server_bench
from benchmarks.commands import AISAFE, Command, Cost, best_of, cost_of
from benchmarks.speed import browser, served, video
from benchmarks.speed.cases import AUDIT, EDIT, VIDEOS, Case
from benchmarks.speed.markdown import row, seconds, table, time_and_memory
from benchmarks.speed.run import Run

INTERFACES = ("CLI", "API", "Page")
SERVED_S = 0.5  # over a warm process
READ_DECODES = 2
TENFOLD_TIME, TENFOLD_MEMORY = 11, 1.05  # two runs of one video differ by nearly 5% in memory
Costs = dict[str, Cost]


def start(run: Run) -> None:
    table("Short commands", "Command", "Time", "Aim", "CPU time", "Memory")
    (clip,), rows = (next(iter(case.inputs.values()))(run.inputs) for case in (EDIT, AUDIT))
    ways = {
        "`aisafe --help`": [AISAFE, "--help"],
        "An audit of 1,000 rows": AUDIT.command(rows, run.scratch),
        "A transcode of 10 s of 480p": video.transcode(clip, run.scratch / "plain.mp4"),
        "A pulse edit of it, with its check": EDIT.command([clip], run.scratch),
    }
    costs = best_of(run.rounds, ways)
    limits_s = 0.3, 1, None, 1 + list(costs.values())[2].wall_s
    for (name, cost), limit_s in zip(costs.items(), limits_s, strict=True):
        took, aim = seconds(cost.wall_s), ""
        if limit_s:
            took = run.targets.at_most(limit_s, cost.wall_s, "{:.2f} s", name)
            aim = seconds(limit_s)
        row(name, took, aim, seconds(cost.cpu_s), f"{cost.peak_mib:.0f} MiB")


def through_every_interface(case: Case, run: Run) -> None:
    table(
        case.title,
        *("Input", *([case.peer_name] if case.peer else []), "CLI", "Warm process"),
        *("API", "Added (0.5 s)", "Page", "Added (0.5 s)", "Upload: API, page"),
    )
    small, usual, large = case.inputs
    with server_bench.site(run.scaled_out) as (site, _), served.own_process() as pool:
        (api,) = server_bench.accounts(site, 1)
        files = case.inputs[small](run.inputs)
        first = served.through_api(api, case, files)
        served.in_warm_process(pool, case, files)
        measured: dict[str, Costs] = {}
        with browser.logged_in(api) as page:
            for name in (name for name in case.inputs if run.only in name):
                files = case.inputs[name](run.inputs)
                ways: dict[str, Callable[[], Cost] | Command] = {
                    "CLI": case.command(files, run.scratch),
                    "API": partial(served.through_api, api, case, files),
                    "Page": partial(browser.through_page, page, api, case, files, run.scratch),
                }
                if name != large:  # a long run varies by more than a server adds
                    ways["warm"] = partial(served.in_warm_process, pool, case, files)
                if case.peer:
                    ways["peer"] = case.peer(files[0], run.scratch)
                measured[name] = best_of(run.long_rounds if name == large else run.rounds, ways)
                row(name, *_cells(run, case, name, measured[name]))
    if {usual, large} <= measured.keys():
        row("Ten times the input", *_growth(run, case, measured[usual], measured[large]))
    print(f"\nA new server's first job, on {small.lower()}: {seconds(first.wall_s)}.", flush=True)
    if case.tool == "anonymize" and run.deface and small in measured:
        (clip,) = case.inputs[small](run.inputs)
        peer = cost_of(*video.deface(run.deface, clip, run.scratch / "defaced.mp4"))
        print(f"`deface`, which checks nothing, on the same: {time_and_memory(peer)}.", flush=True)


def _cells(run: Run, case: Case, name: str, costs: Costs) -> list[str]:
    what, warm = f"{case.title} on {name.lower()}", costs.get("warm")
    cells = [time_and_memory(costs["CLI"])]
    if peer := costs.get("peer"):
        ratio = costs["CLI"].wall_s / peer.wall_s
        beside = f"{ratio:.2f}×"
        if case.tool == "pulse-read":
            beside = run.targets.at_most(READ_DECODES, ratio, "{:.2f}×", f"{what}, beside decoding")
        cells = [time_and_memory(peer), f"{cells[0]}; {beside}"]
    cells.append(seconds(warm.wall_s) if warm else "")
    for way in INTERFACES[1:]:
        added = ""
        if warm:
            added_s, by = costs[way].wall_s - warm.wall_s, f"{what}, added by the {way}"
            added = run.targets.at_most(SERVED_S, added_s, "{:+.2f} s", by)
        cells += [time_and_memory(costs[way]), added]
    return [*cells, ", ".join(seconds(costs[way].upload_s) for way in INTERFACES[1:])]


def _growth(run: Run, case: Case, usual: Costs, large: Costs) -> list[str]:
    def cell(way: str) -> str:
        time, memory = (
            getattr(large[way], figure) / getattr(usual[way], figure)
            for figure in ("wall_s", "peak_mib")
        )
        shown = f"{memory:.2f}×"
        if way == "peer":
            return f"{time:.1f}×, {shown}"
        what = f"{case.title} on ten times the input, through the {way}"
        if case.inputs is VIDEOS:
            shown = run.targets.at_most(TENFOLD_MEMORY, memory, "{:.2f}×", f"{what}, memory")
        return f"{run.targets.at_most(TENFOLD_TIME, time, '{:.1f}×', f'{what}, time')}, {shown}"

    peer = [cell("peer")] if case.peer else []
    return [*peer, cell("CLI"), "", cell("API"), "", cell("Page"), "", ""]
