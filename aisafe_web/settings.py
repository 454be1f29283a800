"""Django's settings. What an operator may change is an AISAFE_* variable: see docs/web-app.md."""

import os
from datetime import timedelta
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF

from aisafe_web import paths, secret_key
from aisafe_web.live import ice
from processing.fairness.report import html as fairness_report

env = environ.Env()
env.prefix = "AISAFE_"

# AISafe's own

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

# The app

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "rest_framework",
    "knox",
    "aisafe_web.accounts",
    "aisafe_web.uploads",
    "aisafe_web.jobs",
    "aisafe_web.audits",
    "aisafe_web.live",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "aisafe_web.middleware.NeverCacheMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "aisafe_web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [paths.bundled("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "aisafe_web.navigation.site",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [paths.bundled("frontend"), ("report", fairness_report.STATIC)]
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
SERVESTATIC_USE_FINDERS = True  # served as written, so there is no collectstatic step
SERVESTATIC_MAX_AGE = 0  # names carry no hash, so browsers must revalidate after an upgrade
USE_I18N = False
TIME_ZONE = "UTC"

# State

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

# Security

SECRET_KEY = env.str("SECRET_KEY", "") or secret_key.read_or_create(paths.home() / "secret-key")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", urlsplit(PUBLIC_URL).hostname]
ALLOWED_HOSTS += env.list("ALLOWED_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if env.str("URL", "") else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if SESSION_COOKIE_SECURE else None
# Cookies ignore the port, so Django's own names would clash with other apps on localhost.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "aisafe_session", "aisafe_csrf"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "connect-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "media-src": [SELF, "blob:"],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "aisafe_web.accounts.signup.Adapter"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "none"

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "knox.auth.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "aisafe_web.api.negotiation.IgnoreAccept",
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "PAGE_SIZE": 50,
    "EXCEPTION_HANDLER": "aisafe_web.api.errors.as_one_line",
}
REST_KNOX = {"TOKEN_TTL": None}  # a token lasts until it is revoked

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
