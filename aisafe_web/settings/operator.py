"""AISafe's own settings, and its logs."""

import os
from datetime import timedelta

import environ

from aisafe_web import paths
from aisafe_web.live import ice

env = environ.Env()
env.prefix = "AISAFE_"

PUBLIC_URL = env.str("URL", "http://127.0.0.1:8000").rstrip("/")
OPEN_SIGNUP = env.bool("OPEN_SIGNUP", False)
KEEP_ORIGINALS = timedelta(hours=env.float("KEEP_ORIGINALS_HOURS", 24))
MAX_STORED_BYTES = env.int("MAX_STORED_BYTES", 20 * 2**30)
MAX_QUEUED_JOBS = env.int("MAX_QUEUED_JOBS", 50)
LIVE_STREAMS = env.int("LIVE_STREAMS", max((os.cpu_count() or 1) // 2, 2))
LIVE_STREAMS_PER_USER = env.int("LIVE_STREAMS_PER_USER", 1)
LIVE_MAX_KBPS = env.int("LIVE_MAX_KBPS", 8000)
LIVE_WEBRTC = env.bool("LIVE_WEBRTC", True)
LIVE_ICE_SERVERS = ice.servers(
    env.list("LIVE_ICE_URLS", default=[]),
    env.str("LIVE_ICE_USERNAME", ""),
    env.str("LIVE_ICE_PASSWORD", ""),
)
MAX_BODY_BYTES = 16 * 2**20  # daphne holds a whole request in memory, so larger files come in parts
DATABASE_FOLDER = paths.private_folder("database")
SCRATCH_FOLDER = paths.private_folder("scratch")

# There is no access log: an address can hold an invitation or a file's name.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "aisafe_web": {"level": env.str("LOG_LEVEL", "INFO")},
        "django.request": {"level": "ERROR"},
    },
}
