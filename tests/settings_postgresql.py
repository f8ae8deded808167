"""`pytest --ds tests.settings_postgresql` runs tests on PostgreSQL. tests/support/servers.py starts the server."""

from tests.settings import *  # noqa: F403

DATABASES = {
    "default": {"ENGINE": "django.db.backends.postgresql", "HOST": "127.0.0.1", "USER": "ringside", "NAME": "ringside"}
}
