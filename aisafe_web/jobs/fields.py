import json
from typing import Any

from django.db import models


class VerbatimJSONField(models.JSONField):
    """JSON kept as text. PostgreSQL's own type would reorder a report's keys, and refuse a NUL."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value)
