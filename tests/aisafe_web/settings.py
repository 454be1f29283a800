"""The app's settings on a throwaway AISAFE_HOME, for tests that run in pytest's own process."""

import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="aisafe-tests-")
os.environ["AISAFE_HOME"] = _home.name

from aisafe_web.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one takes 0.3 s
