"""Every tool that AISafe offers. A new tool is its folder and one line here."""

from importlib import import_module
from typing import Any

from processing.tools import Tool

DECLARATIONS = (
    "processing.pulse.tool",
    "processing.fairness.tool",
    "processing.anonymize.tool",
    "processing.cloak.tool",
    "processing.lock.tool",
)

TOOLS: dict[str, Tool[Any]] = {
    tool.name: tool for module in DECLARATIONS for tool in import_module(module).TOOLS
}
