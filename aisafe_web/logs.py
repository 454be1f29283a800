"""The log, on standard error: plain lines for a terminal, and one JSON object a line otherwise.

There is no access log, since an address can hold an invitation or a file's name. Pool children
use this without Django.
"""

import logging.config
import os
import sys
import traceback
from typing import Any

from pythonjsonlogger.core import RESERVED_ATTRS


def without_text(error: Exception) -> str:
    """An exception's kind and trace. Its own text can quote an input, or hold a heart rate."""
    return f"{type(error).__qualname__}:\n{''.join(traceback.format_tb(error.__traceback__))}"


def _route_for_path(record: logging.LogRecord) -> bool:
    """Django ends its lines about a request with the path, which can hold a file's name."""
    if record.name in ("django.request", "django.security.csrf") and record.args:
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        record.args = (*tuple(record.args)[:-1], f"/{match.route}" if match else "(no route)")
    return True


def configuration() -> dict[str, Any]:
    chosen = os.environ.get("AISAFE_LOG_FORMAT") or ("text" if sys.stderr.isatty() else "json")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {
            "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
            "json": {
                "()": "pythonjsonlogger.json.JsonFormatter",
                "fmt": ["levelname", "name", "process", "message"],
                "rename_fields": {"levelname": "level", "name": "logger"},
                "timestamp": "time",
                "reserved_attrs": [*RESERVED_ATTRS, "request"],  # Django adds it, query and all
            },
        },
        "handlers": {
            "stderr": {
                "class": "logging.StreamHandler",
                "formatter": chosen,
                "filters": [_route_for_path],
            }
        },
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "aisafe_web": {"level": os.environ.get("AISAFE_LOG_LEVEL", "INFO")},
            "django.request": {"level": "ERROR"},
        },
    }


def configure() -> None:
    logging.captureWarnings(True)
    logging.config.dictConfig(configuration())
