#!/usr/bin/env python
"""Django's management commands, on the state in AISAFE_HOME."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "aisafe_web.settings")
    execute_from_command_line()
