"""AISafe's own settings, and its logs."""

import os
from datetime import timedelta

import environ

from aisafe_web import logs, paths
from aisafe_web.live import ice

env = environ.Env()
env.prefix = "AISAFE_"

PUBLIC_URL = env.str("URL", "http://127.0.0.1:8000").rstrip("/")
OPEN_SIGNUP = env.bool("OPEN_SIGNUP", False)
KEEP_ORIGINALS = timedelta(hours=env.float("KEEP_ORIGINALS_HOURS", 24))
MAX_STORED_BYTES = env.int("MAX_STORED_BYTES", 20 * 2**30)
MAX_QUEUED_JOBS = env.int("MAX_QUEUED_JOBS", 50)
WORKER_TIMEOUT = timedelta(seconds=env.float("WORKER_TIMEOUT_SECONDS", 12))  # then it is dead
SWEEP_EVERY_S = env.float("SWEEP_SECONDS", 60)
METRICS_TOKEN = env.str("METRICS_TOKEN", "")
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

LOGGING = logs.configuration()
