"""The parts of the Django project."""

from aisafe_web import paths
from processing.fairness.report import html as fairness_report

INSTALLED_APPS = [
    "aisafe_web.server",  # before staticfiles, whose runserver it replaces
    "django.contrib.admin.apps.SimpleAdminConfig",  # registers nothing: see accounts/admin.py
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "rest_framework",
    "knox",
    "drf_spectacular",
    "drf_spectacular_sidecar",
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
SERVESTATIC_USE_FINDERS = True  # served as written, so there is no collectstatic step
SERVESTATIC_MAX_AGE = 0  # names carry no hash, so browsers must revalidate after an upgrade
USE_I18N = False
TIME_ZONE = "UTC"
