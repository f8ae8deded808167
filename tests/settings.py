"""The real settings, on a data folder that belongs to this process alone."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("RINGSIDE_") or name == "DATABASE_URL"]:
    if not _name.startswith("RINGSIDE_TEST_"):
        del os.environ[_name]
os.environ["RINGSIDE_DATA"] = tempfile.mkdtemp(prefix="ringside-test-")
atexit.register(shutil.rmtree, os.environ["RINGSIDE_DATA"], ignore_errors=True)

from ringside.settings import *  # noqa: E402, F403
from ringside.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, not memory, so that threads race as they do in use.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
BROKER_URL = "memory://"
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
