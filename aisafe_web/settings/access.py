"""Who gets in, and how: browser security, accounts and the API."""

from importlib.metadata import version
from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from aisafe_web import paths, secret_key
from aisafe_web.settings.operator import PUBLIC_URL, env

# Security

SECRET_KEY = env.str("SECRET_KEY", "") or secret_key.read_or_create(paths.home() / "secret-key")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", urlsplit(PUBLIC_URL).hostname]
ALLOWED_HOSTS += env.list("ALLOWED_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if env.str("URL", "") else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if SESSION_COOKIE_SECURE else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]  # these are asked from behind the proxy
# Browsers' preload lists take only a year or more, so joining one stays the operator's choice.
SECURE_HSTS_SECONDS = env.int("HSTS_SECONDS", 30 * 86_400) if SESSION_COOKIE_SECURE else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Limits by address read it from X-Forwarded-For, as far back as there are proxies to vouch for it.
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("PROXIES", int(SESSION_COOKIE_SECURE))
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
        "aisafe_web.api.tokens.Tokens",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "aisafe_web.api.negotiation.IgnoreAccept",
    "DEFAULT_PAGINATION_CLASS": "aisafe_web.api.paging.Pages",
    "DEFAULT_THROTTLE_CLASSES": ["aisafe_web.api.throttling.Requests"],
    "NUM_PROXIES": ALLAUTH_TRUSTED_PROXY_COUNT,
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "aisafe_web.api.errors.as_one_line",
}
REST_KNOX = {"TOKEN_TTL": None}  # a token lasts until it is revoked
# A page polls 150 times a minute, and a batch of 500 photos is 1,000 requests.
API_REQUESTS_PER_MINUTE = env.int("API_REQUESTS_PER_MINUTE", 3000)
API_JOBS_PER_MINUTE = env.int("API_JOBS_PER_MINUTE", 300)
SPECTACULAR_SETTINGS = {
    "TITLE": "AISafe",
    "DESCRIPTION": "Every tool runs as a job: send a file, poll the job, download its files.",
    "VERSION": version("aisafe"),
    "SCHEMA_PATH_PREFIX": "/api/",
    "SERVE_INCLUDE_SCHEMA": False,
    "AUTHENTICATION_WHITELIST": ["aisafe_web.api.tokens.Tokens"],
    "PREPROCESSING_HOOKS": ["aisafe_web.api.schema.without_aliases"],
    "POSTPROCESSING_HOOKS": ["aisafe_web.api.schema.complete"],
}
