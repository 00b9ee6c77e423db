import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ledger.database import database_settings
from ledger.home import public_url, secret_key

PACKAGE = Path(__file__).resolve().parent

SECRET_KEY = secret_key()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public := public_url():
    ALLOWED_HOSTS.append(re.sub(r":\d+$", "", urlsplit(_public).netloc))
    CSRF_TRUSTED_ORIGINS = [_public]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.startswith("https:")
if SESSION_COOKIE_SECURE:
    # The proxy that ends TLS redirects to it, and `SecurityHeaders` sends Strict-Transport-Security.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008"]
# Cookies are shared by all ports of a host, so Django's own names would clash with a developer's other projects.
SESSION_COOKIE_NAME = "review_ledger_session"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_q",
    "reviews",
]
MIDDLEWARE = [
    "ledger.probes.answer_probes",
    "ledger.probes.observe_requests",
    "django.middleware.security.SecurityMiddleware",
    "reviews.web.security.SecurityHeaders",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "reviews.web.sign_in.SignInRequired",
    "reviews.web.admin.account.TimeZoneMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "reviews.web.refusals.RefusalMiddleware",
    "reviews.web.forms.repeats.OnlyOnce",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "ledger.urls"
WSGI_APPLICATION = "ledger.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel has them inside the package; a checkout has them beside it.
        "DIRS": [
            PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates",
            PACKAGE.parent / "reviews/forges/web/templates",
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "reviews.forges.web.panels",
                *(f"reviews.templatetags.{name}" for name in ("layout", "marks", "prose")),
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "inbox"
CSRF_FAILURE_VIEW = "reviews.web.sign_in.outdated_form"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = "reviews.web.lockout.failure_limit"
AXES_USERNAME_CALLABLE = "reviews.web.lockout.counted_name"
AXES_LOCKOUT_CALLABLE = "reviews.web.lockout.locked_out"
AXES_LOCKOUT_PARAMETERS = ["username", "ip_address"]  # each is counted by itself
AXES_COOLOFF_TIME = timedelta(minutes=1)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False  # so that waiting as told always helps
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "held"]
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
SPECTACULAR_SETTINGS = {
    "TITLE": "Review Ledger",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "DESCRIPTION": "Open rounds, review, and follow findings. Every error is an RFC 9457 problem document.",
    "POSTPROCESSING_HOOKS": [],
}

DATABASES = {"default": database_settings(os.environ.get("DATABASE_URL", ""))}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

# The queue is only a wake-up call: claims, leases and deadlines are in the ledger's own tables.
_DAY = 24 * 3600
Q_CLUSTER: dict[str, Any] = {
    "name": "review-ledger",
    "poll": 0.05,
    "bulk": 1,
    "queue_limit": 1,
    "timeout": _DAY,
    "retry": 3 * _DAY,
    "ack_failures": True,
    "max_attempts": 1,
    "catch_up": False,
    "scheduler": False,
    "save_limit": -1,
    "log_level": "WARNING",
}
if redis_url := os.environ.get("REVIEW_LEDGER_REDIS_URL"):
    # Of two values for one option, the first holds: the operator's.
    Q_CLUSTER["redis"] = f"{redis_url}{'&' if '?' in redis_url else '?'}socket_timeout=5&socket_connect_timeout=2"
else:
    Q_CLUSTER["orm"] = "default"
