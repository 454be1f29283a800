"""Keep a job's secret options where they outlive a crash, but a copy of the database tells nothing.

They are sealed with Fernet, whose tokens carry a version, under a key made from SECRET_KEY and the
job's id.
"""

import base64
import json
from collections.abc import Mapping
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from aisafe_web.jobs.models import Job
from processing.errors import UserError
from processing.tools import Tool


def set_options(job: Job, tool: Tool[Any], values: Mapping[str, Any]) -> None:
    names = {option.name for option in tool.options if option.secret}
    job.options = {name: value for name, value in values.items() if name not in names}
    if secrets := {name: value for name, value in values.items() if name in names}:
        job.sealed_options = _cipher(job).encrypt(json.dumps(secrets).encode()).decode()


def all_options(job: Job) -> dict[str, Any]:
    if not job.sealed_options:
        return job.options
    try:
        return job.options | json.loads(_cipher(job).decrypt(job.sealed_options))
    except InvalidToken:
        raise UserError(
            "The job's secret cannot be read, since AISAFE_SECRET_KEY has changed or differs "
            "between machines. Start the job again."
        ) from None


def _cipher(job: Job) -> Fernet:
    key = salted_hmac("aisafe job secrets", str(job.id), algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
