"""Django's settings. What an operator may change is an AISAFE_* variable: see docs/web-app.md."""

from aisafe_web.settings.access import *  # noqa: F403
from aisafe_web.settings.app import *  # noqa: F403
from aisafe_web.settings.operator import *  # noqa: F403
from aisafe_web.settings.state import *  # noqa: F403
