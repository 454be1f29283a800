"""The `aisafe` command: the tools' commands, and those that need the server.

Each command imports Django only when it runs, so that `aisafe --help` stays quick.
"""

import json
from collections.abc import Callable
from typing import Any

import click

from aisafe_web import bootstrap
from aisafe_web.live.command import camera
from aisafe_web.server import devices
from processing.cli import cli, examples, json_flag, main

__all__ = ["main"]

cli.add_command(camera)


def workers_flag(least: int, help: str) -> Callable[..., Any]:
    kind = click.IntRange(min=least)
    return click.option("--workers", type=kind, default=2, show_default=True, help=help)


device_flag = click.option(
    "--device",
    default="cpu",
    show_default=True,
    envvar="AISAFE_DEVICE",
    metavar="cpu|cuda:N",
    callback=lambda _context, _flag, name: devices.checked(name),
    help="Where the cloak and the model lock compute.",
)


def _say(as_json: bool, text: str, **facts: object) -> None:
    click.echo(json.dumps(facts) if as_json else text)


@cli.command(epilog=examples("aisafe serve", "aisafe serve --port 8080 --workers 4"))
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on; 0 takes a free one.",
)
@workers_flag(0, "How many jobs run at once; 0 leaves them to other machines.")
@device_flag
@json_flag
def serve(host: str, port: int, workers: int, device: str, as_json: bool) -> None:
    """Run the web app and its workers, until Ctrl-C."""
    from aisafe_web.server import launcher, listener, services

    with listener.listen(host, port) as listening:
        bootstrap.prepare()
        url = listener.url_of(listening, host)
        launcher.run(
            services.everything(listening, workers, device),
            lambda: _say(as_json, f"AISafe is at {url} (Ctrl-C stops it)", url=url),
        )


@cli.command(epilog=examples("aisafe worker --workers 1 --device cuda:0"))
@workers_flag(1, "How many jobs run at once.")
@device_flag
@json_flag
def worker(workers: int, device: str, as_json: bool) -> None:
    """Run jobs without serving pages, until Ctrl-C."""
    from aisafe_web.server import launcher, services

    bootstrap.prepare()
    launcher.run(
        [services.worker(workers, device)],
        lambda: _say(as_json, "Waiting for jobs (Ctrl-C stops it)", workers=workers),
    )


@cli.command(epilog=examples("aisafe token alice"))
@click.argument("username")
@json_flag
def token(username: str, as_json: bool) -> None:
    """Print a new API token, creating the account if needed."""
    bootstrap.prepare()
    from aisafe_web.accounts import operator

    secret = operator.issue_token(username)
    _say(as_json, secret, username=username, token=secret)


@cli.command(epilog=examples("AISAFE_URL=https://aisafe.example.org aisafe invite"))
@json_flag
def invite(as_json: bool) -> None:
    """Print a link that lets one person sign up."""
    bootstrap.prepare()
    from aisafe_web.accounts import operator

    url = operator.invite()
    _say(as_json, url, url=url)


@cli.command("operator", epilog=examples("aisafe operator alice"))
@click.argument("username")
@click.option("--revoke", is_flag=True, help="Take the right away.")
@json_flag
def set_operator(username: str, revoke: bool, as_json: bool) -> None:
    """Let an account manage accounts and quotas at /admin/."""
    bootstrap.prepare()
    from aisafe_web.accounts import operator

    url = operator.set_operator(username, not revoke)
    text = f"{username} is no longer an operator." if revoke else url
    _say(as_json, text, username=username, operator=not revoke, url=url)


@cli.command("reset-password", epilog=examples("aisafe reset-password alice"))
@click.argument("username")
@json_flag
def reset_password(username: str, as_json: bool) -> None:
    """Give an account a new random password, and print it."""
    bootstrap.prepare()
    from aisafe_web.accounts import operator

    password = operator.reset_password(username)
    _say(as_json, password, username=username, password=password)
