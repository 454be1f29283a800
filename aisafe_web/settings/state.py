"""Where the database, the cache and the files are."""

from aisafe_web import paths
from aisafe_web.settings.operator import DATABASE_FOLDER

DATABASES = {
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
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": paths.private_folder("cache"),
    }
}
MEDIA_ROOT = paths.private_folder("files")
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # a batch of photos is one field for each
