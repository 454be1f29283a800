"""The commands that need no server: one for each tool, built from its declaration, and `models`."""

import atexit
import gc
import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import click

from processing.destination import Destination
from processing.errors import UserError
from processing.models import cards, catalogue, store
from processing.registry import TOOLS
from processing.secret_files import read_secrets
from processing.tools import (
    CHECKPOINT,
    Input,
    Option,
    Output,
    Progress,
    Report,
    Source,
    Tool,
    Verdict,
    no_progress,
)

EXIT_BAD_INPUT, EXIT_NOT_PROTECTED, EXIT_INTERRUPTED = 2, 3, 130

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def examples(*lines: str) -> str:
    """The end of a command's help. The backspace keeps click from wrapping it."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines) if lines else ""


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "aisafe serve",
        "aisafe pulse edit interview.mov safe.mp4",
        "aisafe cloak --help",
        'eval "$(_AISAFE_COMPLETE=bash_source aisafe)"  # Tab completes; or zsh_source',
    ),
)
@click.version_option(package_name="aisafe")
def cli() -> None:
    """Protect people from what AI can read off them and decide about them."""


def main() -> None:
    """Run `cli`. Whatever the user can mend ends as one line and exit status 2."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that partial output is removed
    atexit.register(gc.freeze)  # a last search of torch's objects for garbage takes 0.3 s
    try:
        sys.exit(cli.main(prog_name="aisafe", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.MissingParameter as error:
        if isinstance(error.param, click.Argument) and error.ctx:  # click may name the wrong one
            _refuse(f"An argument is missing. {error.ctx.get_usage()}")
        _refuse(error.format_message())
    except click.ClickException as error:
        _refuse(error.format_message())
    except UserError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.strerror}: {error.filename}" if error.filename else str(error))
    except click.Abort:
        sys.exit(EXIT_INTERRUPTED)


def _refuse(message: str) -> NoReturn:
    line = " ".join(message.split())
    if "--json" in sys.argv:
        click.echo(json.dumps({"error": line}))
    click.echo(f"aisafe: {line}", err=True)
    sys.exit(EXIT_BAD_INPUT)


@cli.group(epilog=examples("aisafe models list", "aisafe models fetch"))
def models() -> None:
    """List, fetch or add to the pretrained models."""


@models.command("list", epilog=examples("aisafe models list --json"))
@json_flag
def list_models(as_json: bool) -> None:
    """Show each model's source and licence, and whether it is here."""
    rows = [store.describe(model) for model in catalogue.MODELS]
    rows += [card.describe() for card in cards.added()]
    if as_json:
        click.echo(json.dumps({"folder": str(store.folder()), "models": rows}))
        return
    click.echo(f"Folder: {store.folder()}")
    for row in rows:
        state = "here" if row["present"] else "missing"
        click.echo(
            "{file} ({state}): {purpose}\n  {licence}, from {source}".format(state=state, **row)
        )


@models.command("fetch", epilog=examples("aisafe models fetch"))
@click.option("--essential", is_flag=True, help="Only those that finding a face needs.")
@json_flag
def fetch_models(essential: bool, as_json: bool) -> None:
    """Download the models that are missing. A missing one disables only its tool."""
    failures = store.fetch(model for model in catalogue.MODELS if model.essential or not essential)
    for file, reason in failures.items():
        click.echo(f"{file} could not be fetched: {reason}", err=True)
    done = {"folder": str(store.folder()), "failed": failures}
    click.echo(json.dumps(done) if as_json else f"The models are in {store.folder()}")
    if any(model.essential and model.file in failures for model in catalogue.MODELS):
        sys.exit(EXIT_BAD_INPUT)


@models.command(
    "add", epilog=examples("aisafe models add arcface.onnx --use check --calibrate strangers/")
)
@click.argument("source")
@click.option("--use", type=click.Choice(cards.USES), required=True, help="Keep back, or optimise.")
@click.option("--name", help="What reports call it. [default: the file's name]")
@click.option("--threshold", type=float, help="The cosine from which two faces match.")
@click.option(
    "--calibrate",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Measure the threshold on this folder, which has one photo of each of many people.",
)
@click.option("--framing", type=click.Choice(cards.FRAMINGS), default="arcface", show_default=True)
@click.option("--pixel-range", type=click.Choice(cards.RANGES), default="-1..1", show_default=True)
@click.option("--bgr", is_flag=True, help="It takes blue first.")
@json_flag
def add_model(as_json: bool, **given: Any) -> None:
    """Add a face recogniser for the cloak: an ONNX file, or hf:OWNER/REPOSITORY/FILE."""
    from processing.cloak.adding import add_recogniser

    row = add_recogniser(**given).describe()
    click.echo(json.dumps(row) if as_json else "Added {file}: {purpose}.".format(**row))


def _command(tool: Tool[Any], name: str) -> click.Command:
    format_option = tool.output and tool.output.format_option

    def call(as_json: bool, overwrite: bool = False, out: Path | None = None, **values: Any) -> int:
        paths = {item.name: _paths(values.pop(item.name)) for item in tool.inputs}
        inputs = {key: [Source(p, p.name) for p in found] for key, found in paths.items() if found}
        originals = [path for found in paths.values() for path in found]
        given = (values[item.name] for item in tool.options if item.secret)
        originals += [path for path in given if path and path.exists()]
        places = paths | {"out": _paths(out)}
        destination = Destination(tool, out, originals, overwrite)
        with (
            destination.staging() as folder,
            read_secrets(tool.options, values, places, folder / CHECKPOINT) as secrets,
        ):
            options = tool.parse(values | secrets | destination.options)
            with _progress_bar() as progress:
                result = tool.run(inputs, options, folder, progress)
            written = destination.deliver(result, folder).values()
        if as_json:
            files = {"files": [str(path) for path in written]} if tool.output else {}
            click.echo(json.dumps(result.public_report | result.private_report | files))
        failed = result.verdict is Verdict.NOT_PROTECTED
        if not as_json:
            for line in (tool.describe(result) if tool.describe else result.summary).splitlines():
                if not (failed and line.endswith(result.summary)):
                    click.echo(line)
        if failed:
            click.echo(f"aisafe: {result.summary}", err=True)
        return EXIT_NOT_PROTECTED if failed and not result.delivered_anyway else 0

    params = [_input_param(item, item is tool.inputs[0]) for item in tool.inputs]
    params += _output_params(tool.output) if tool.output else []
    flags = (item for item in tool.options if not item.server_only and item.name != format_option)
    params += map(_option_param, flags)
    command = click.Command(name, None, call, params, _help(tool), examples(*tool.examples))
    command.short_help = tool.summary  # or the list of commands would cut it short
    return json_flag(command)


def _help(tool: Tool[Any]) -> str:
    """click describes flags, but not arguments."""
    main = tool.inputs[0]
    folder = " A folder will do." * (main.many or main.folder)
    paragraphs = [tool.summary, f"{main.name.upper()}: {main.help}{folder}"]
    if tool.output and not tool.output.flag:
        endings = " or ".join(tool.output.suffixes)
        paragraphs.append(f"OUT: {tool.output.help}" + f" It ends in {endings}." * bool(endings))
    return "\n\n".join(paragraphs)


def _paths(given: Path | tuple[Path, ...] | None) -> tuple[Path, ...]:
    return (given,) if isinstance(given, Path) else given or ()


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _input_param(item: Input, first: bool) -> click.Parameter:
    kind = click.Path(exists=True, dir_okay=item.many or item.folder, path_type=Path)
    if first:
        return click.Argument([item.name], type=kind, nargs=-1 if item.many else 1, required=True)
    return click.Option(
        [_flag(item.name)], type=kind, multiple=item.many, required=item.required, help=item.help
    )


def _output_params(output: Output) -> list[click.Parameter]:
    kind = click.Path(file_okay=not output.folder, dir_okay=output.folder, path_type=Path)
    place: click.Parameter = click.Argument(["out"], type=kind)
    if output.flag:
        names = [_flag(output.flag), "out"]
        place = click.Option(names, type=kind, required=output.required, help=output.help)
    return [place, click.Option(["--overwrite"], is_flag=True, help="Replace existing results.")]


def _option_param(item: Option) -> click.Parameter:
    if item.kind is bool:
        return click.Option([_flag(item.name), item.name], is_flag=True, help=item.help)
    if item.secret:
        file = click.Path(exists=not item.make, dir_okay=False, path_type=Path)
        told = f"{item.help} Give its file{', which is made if it is missing' * bool(item.make)}."
        return click.Option([_flag(item.name)], type=file, required=item.required, help=told)
    kind = click.Choice(item.choices, case_sensitive=False) if item.choices else item.kind
    default = "" if item.default in (None, ()) else f" [default: {item.default}]"
    return click.Option(
        [_flag(item.name), item.name],
        type=kind,
        multiple=item.many,
        required=item.required,
        help=item.help + default,
    )


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(desc="Starting", total=1.0, bar_format=layout, leave=False, miniters=0) as bar:

        def show(share: float, stage: str, interim: Report | None = None) -> None:
            bar.update(share - bar.n)
            if stage != bar.desc:
                bar.set_description_str(stage)

        yield show


def _family(name: str, first: Tool[Any]) -> click.Group:
    members = (tool for tool in TOOLS.values() if tool.name.startswith(f"{name}-"))
    epilog = examples(*(line for tool in members for line in tool.examples[:1]))
    return click.Group(name, help=first.summary, short_help=first.summary, epilog=epilog)


def _add_tools() -> None:
    for tool in TOOLS.values():
        family, _, verb = tool.name.partition("-")
        if not verb:
            cli.add_command(_command(tool, family))
            continue
        group = cli.commands.setdefault(family, _family(family, tool))
        assert isinstance(group, click.Group), f"{family} is both a tool and a family of tools"
        group.add_command(_command(tool, verb))


_add_tools()
