"""The product's settings in a data folder of the test run's own. TEST_DATABASE_URL runs the suite on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="review-ledger-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["REVIEW_LEDGER_HOME"] = _folder
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REVIEW_LEDGER_REDIS_URL", None)

import dj_database_url  # noqa: E402

from ledger.settings import *  # noqa: E402, F403
from ledger.settings import DATABASES  # noqa: E402

if url := os.environ.get("TEST_DATABASE_URL"):
    DATABASES["default"] = dict(dj_database_url.parse(url)) | {"TEST": {"NAME": f"test_review_ledger_{os.getpid()}"}}
else:
    # A file, so that threads meet the real locking.
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(_folder, "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
