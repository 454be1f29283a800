"""Where the state is: in AISAFE_HOME, or in services that several machines share."""

from typing import Any

from aisafe_web import paths
from aisafe_web.settings.operator import DATABASE_FOLDER, env
from processing.errors import BadInput

# The database

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATABASE_FOLDER / "aisafe.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",  # writers then wait their turn instead of failing
            "timeout": 30,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON"
            ),
        },
    }
}
if _url := env.str("DATABASE_URL", ""):
    if not _url.startswith(("postgres://", "postgresql://")):
        raise BadInput("AISAFE_DATABASE_URL must start with postgres://.")
    if not env.str("SECRET_KEY", ""):
        raise BadInput("AISAFE_DATABASE_URL needs AISAFE_SECRET_KEY, the same on every machine.")
    _postgres = DATABASES["default"] = env.db_url_config(_url) | {"CONN_HEALTH_CHECKS": True}
    _pool = {"min_size": 2, "max_size": env.int("DATABASE_CONNECTIONS", 10), "timeout": 10}
    _postgres["OPTIONS"] = {"pool": _pool, "connect_timeout": 5, **_postgres.get("OPTIONS", {})}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The queue, the cache, and what the live sockets of different web processes share. The layer is not
# called "default", or Channels would tie every socket's life to its connection to Redis.

REDIS_URL = env.str("REDIS_URL", "")
REDIS_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5}
CACHES: dict[str, Any]
if REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "aisafe_web.cache.SharedRedisCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": REDIS_OPTIONS,
        }
    }
    CHANNEL_LAYERS = {
        "live": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",  # Redis stores no frame
            "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_connect_timeout": 2}]},
        }
    }
else:
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
            "LOCATION": paths.private_folder("cache"),
            "OPTIONS": {"MAX_ENTRIES": 10_000},  # past this, log-in lockouts are culled at random
        }
    }

# The files

S3_BUCKET = env.str("S3_BUCKET", "")
_bucket = {
    "BACKEND": "aisafe_web.bucket.Bucket",
    "OPTIONS": {
        "bucket_name": S3_BUCKET,
        "endpoint_url": env.str("S3_URL", "") or None,
        "region_name": env.str("S3_REGION", "") or None,
        "access_key": env.str("S3_ACCESS_KEY", "") or None,
        "secret_key": env.str("S3_SECRET_KEY", "") or None,
    },
}
if env.str("S3_URL", "") and not S3_BUCKET:
    raise BadInput("AISAFE_S3_URL needs AISAFE_S3_BUCKET.")
STORAGES = {
    "default": _bucket if S3_BUCKET else {"BACKEND": "aisafe_web.storage.Disk"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = paths.private_folder("files")
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # a batch of photos is one field for each
