"""Teach schemathesis tus's media type, and give it real ids so that it gets past the 404s."""

import json
import os

import schemathesis

KNOWN = json.loads(os.environ["FUZZED_IDS"])

schemathesis.serializer.alias("application/offset+octet-stream", "application/octet-stream")


@schemathesis.hook
def before_call(context, case, kwargs):
    if "{id}" in case.path and case.method.upper() != "DELETE" and "id" in case.path_parameters:
        case.path_parameters["id"] = KNOWN["job" if "jobs" in case.path else "unfinished"]
    if isinstance(case.body, dict) and "file" not in case.body:
        case.body["upload"] = KNOWN["table"]
