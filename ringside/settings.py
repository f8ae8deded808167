"""Django's settings. All that differs between sites comes from the environment; docs/deployment.md lists it."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url

from games.errors import InputError
from ringside.config import data_folder, environment
from ringside.config.packages import package_rules

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA_DIR = data_folder.create(data_folder.locate())
DEBUG = environment.flag("RINGSIDE_DEBUG")
SECRET_KEY = environment.text("RINGSIDE_SECRET_KEY") or data_folder.secret(DATA_DIR / "secret-key")

# Addresses

SITE_URL = environment.address("RINGSIDE_SITE_URL", "https", "http").rstrip("/") or "http://localhost:8000"
_SITE = urlsplit(SITE_URL)
if not _SITE.hostname or _SITE.path:
    raise InputError(f"RINGSIDE_SITE_URL must look like https://bots.example.org, not {SITE_URL!r}.")
_HOST = f"[{_SITE.hostname}]" if ":" in _SITE.hostname else _SITE.hostname
ALLOWED_HOSTS = [_HOST, "localhost", "127.0.0.1", "[::1]", *environment.words("RINGSIDE_ALLOWED_HOSTS")]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

REDIS_URL = environment.address("RINGSIDE_REDIS_URL", "redis", "rediss", "unix") or data_folder.redis_url(DATA_DIR)
# Celery spells a Unix socket differently from redis-py.
BROKER_URL = environment.text("RINGSIDE_BROKER_URL", REDIS_URL.replace("unix://", "redis+socket://", 1))
# As workers on other machines reach it, for the command on the operations page.
WORKER_BROKER_URL = environment.address("RINGSIDE_WORKER_BROKER_URL", "redis", "rediss")
if "@" in BROKER_URL and "@" not in WORKER_BROKER_URL:
    WORKER_BROKER_URL = WORKER_BROKER_URL.replace("://", f"://{urlsplit(BROKER_URL).netloc.rpartition('@')[0]}@", 1)
CHANNEL_LAYERS: dict[str, Any] = {
    "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
}

LEASE_SECONDS = environment.number("RINGSIDE_LEASE_SECONDS", 30, least=1)

# For each person. Calls without a token are counted by address.
API_CALLS_PER_MINUTE = environment.number("RINGSIDE_API_CALLS_PER_MINUTE", 1200)
PRACTICE_PER_HOUR = environment.number("RINGSIDE_PRACTICE_PER_HOUR", 60)
# Of the workers' slots: how many people may play against bots at once. One always may.
PEOPLE_PERCENT = environment.number("RINGSIDE_PEOPLE_PERCENT", 50)
IDLE_SECONDS = environment.number("RINGSIDE_IDLE_SECONDS", 300, least=1)
STRENGTH_TESTS_PER_DAY = environment.number("RINGSIDE_STRENGTH_TESTS_PER_DAY", 10)
KEEP_PRACTICE_DAYS = environment.number("RINGSIDE_KEEP_PRACTICE_DAYS", 30)
LEAST_FREE_MB = environment.number("RINGSIDE_LEAST_FREE_MB", 100)
PACKAGE_RULES = package_rules(is_local=False)
METRICS_TOKEN = environment.text("RINGSIDE_METRICS_TOKEN")

# Data

DATABASES: dict[str, Any] = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "ringside.sqlite3"}}
if _database := environment.address("DATABASE_URL", "postgresql", "postgres", "sqlite"):
    DATABASES["default"] = dj_database_url.parse(_database)
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that later writes fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # A checkpoint makes a worker wait for the disk, and by default comes every few dozen matches.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=67108864;"
        "PRAGMA wal_autocheckpoint=8000",
    }
else:
    environment.require_extra("DATABASE_URL", module="psycopg", extra="postgres")
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, Any] = {
    # Files are named by digest, so saving a name twice must not make a renamed copy.
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"allow_overwrite": True}},
    "staticfiles": {"BACKEND": "dashboard.assets.HashedFolders"},
}
if S3_BUCKET := environment.text("RINGSIDE_S3_BUCKET"):
    environment.require_extra("RINGSIDE_S3_BUCKET", module="storages", extra="s3")
    _options = {
        "endpoint_url": environment.address("RINGSIDE_S3_ENDPOINT", "https", "http"),
        "region_name": environment.text("RINGSIDE_S3_REGION"),
        "access_key": environment.text("RINGSIDE_S3_ACCESS_KEY"),
        "secret_key": environment.text("RINGSIDE_S3_SECRET_KEY"),
        "location": environment.text("RINGSIDE_S3_PREFIX").strip("/"),
    }
    STORAGES["default"] = {
        "BACKEND": "ringside.config.bucket.Bucket",
        "OPTIONS": {"bucket_name": S3_BUCKET} | {name: value for name, value in _options.items() if value},
    }

# Rate limits are counted here, so several site processes must share one. Never a Redis that workers can write to.
CACHES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": _cache}
    if (_cache := environment.address("RINGSIDE_CACHE_URL", "redis", "rediss", "unix"))
    else {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 2000}}
}

# The site

INSTALLED_APPS = [
    "dashboard",
    "orchestrator",
    # Without discovery: the admin holds only what orchestrator/admin.py names.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_ace",  # For its copy of Ace, among the static files.
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "ninja",
]
MIDDLEWARE = [
    "ringside.web.monitoring.MonitoringMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "ringside.web.compression.CompressionMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "dashboard.middleware.ViewerMiddleware",
    "dashboard.submissions.SubmitOnceMiddleware",
]
ROOT_URLCONF = "ringside.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = environment.time_zone("RINGSIDE_TIME_ZONE")

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

# Accounts

AUTH_USER_MODEL = "orchestrator.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "dashboard.accounts.AccountAdapter"
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
# A whole class may come from one address at one moment.
ACCOUNT_RATE_LIMITS = {"signup": "120/m/ip", "login": "240/m/ip", "login_failed": "60/m/ip,5/300s/key"}

SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
_SIGN_IN_ORIGINS = []
if _client := environment.text("RINGSIDE_GITHUB_CLIENT_ID"):
    _app: dict[str, Any] = {"client_id": _client, "secret": environment.text("RINGSIDE_GITHUB_SECRET")}
    SOCIALACCOUNT_PROVIDERS["github"] = {"APPS": [_app]}
    _SIGN_IN_ORIGINS.append("https://github.com")
if _issuer := environment.text("RINGSIDE_OIDC_URL"):
    _app = {
        "provider_id": "sso",
        "name": environment.text("RINGSIDE_OIDC_NAME", "single sign-on"),
        "client_id": environment.text("RINGSIDE_OIDC_CLIENT_ID"),
        "secret": environment.text("RINGSIDE_OIDC_SECRET"),
        "settings": {"server_url": _issuer.rstrip("/")},
    }
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {"APPS": [_app], "OAUTH_PKCE_ENABLED": True}
    _SIGN_IN_ORIGINS += ["{}://{}".format(*urlsplit(_issuer)[:2]), *environment.words("RINGSIDE_OIDC_ORIGINS")]
INSTALLED_APPS += [f"allauth.socialaccount.providers.{name}" for name in SOCIALACCOUNT_PROVIDERS]

_MAIL = urlsplit(environment.address("RINGSIDE_MAIL_URL", "smtp", "smtps"))
MAIL_CONFIGURED = bool(_MAIL.geturl())
DEFAULT_FROM_EMAIL = environment.text("RINGSIDE_MAIL_FROM", f"ringside@{_SITE.hostname}")
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if MAIL_CONFIGURED else 'dummy'}.EmailBackend"
if MAIL_CONFIGURED:
    if not _MAIL.hostname:
        raise InputError("RINGSIDE_MAIL_URL must look like smtp://user:password@host:587, or start with smtps://.")
    EMAIL_HOST = _MAIL.hostname
    EMAIL_TIMEOUT = 20
    EMAIL_HOST_USER = unquote(_MAIL.username or "")
    EMAIL_HOST_PASSWORD = unquote(_MAIL.password or "")
    EMAIL_USE_SSL = _MAIL.scheme == "smtps"
    # A password never travels in the clear. A relay that needs none may have no TLS either.
    EMAIL_USE_TLS = not EMAIL_USE_SSL and bool(EMAIL_HOST_USER)
    EMAIL_PORT = _MAIL.port or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)

# Security

if _SITE.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    # Believed from any sender: all that a lie gains is that the liar is not redirected.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _SITE.netloc
    SECURE_HSTS_SECONDS = environment.number("RINGSIDE_HSTS_SECONDS", 30 * 24 * 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY: dict[str, Any] = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        # Browsers apply this to the redirect that follows a form, too.
        "form-action": ["'self'", *_SIGN_IN_ORIGINS],
        "frame-ancestors": ["'none'"],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": environment.log_level("RINGSIDE_LOG_LEVEL")},
    # A 404 is no news to an operator.
    "loggers": {"django": {"handlers": []}, "django.request": {"level": "ERROR"}},
}
