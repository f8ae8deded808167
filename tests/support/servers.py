"""Real PostgreSQL, Redis and S3 servers on loopback, started when a test first asks for one."""

import itertools
import json
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from django.conf import settings

from ringside.stack import programs
from tests.support.waiting import eventually, free_port

_numbers = itertools.count(1)


@contextmanager
def serving(command, stop=signal.SIGKILL, **options):
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)

        def check():
            if process.poll() is not None:
                log.seek(0)
                raise AssertionError(f"{command[0]} has stopped:\n{log.read()[-3000:]}")

        try:
            yield check
        finally:
            process.send_signal(stop)
            process.wait()


@pytest.fixture(scope="session")
def postgresql():
    """The port of a server that lets the user `ringside` in without a password."""
    import psycopg

    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert initdb, "These tests need PostgreSQL. Run scripts/install-test-packages."
    port, options = free_port(), {"cwd": "/"}
    with tempfile.TemporaryDirectory(prefix="ringside-postgresql-") as folder:
        if os.geteuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        create = [initdb, folder, "--username=ringside", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **options)
        server = [Path(initdb).with_name("postgres"), "-D", folder, "-F", "-h", "127.0.0.1", "-p", port, "-k", folder]
        with serving(server, signal.SIGQUIT, **options) as check:

            def answers():
                check()
                with suppress(psycopg.OperationalError), psycopg.connect(_address(port, "postgres")):
                    return True

            eventually(answers)
            yield port


def _address(port, name):
    return f"postgresql://ringside@127.0.0.1:{port}/{name}"


@pytest.fixture
def postgresql_url(postgresql):
    """Of a new, empty database."""
    import psycopg

    name = f"site_{next(_numbers)}"
    with psycopg.connect(_address(postgresql, "postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return _address(postgresql, name)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix, request):
    if "postgresql" in (database := settings.DATABASES["default"])["ENGINE"]:
        database["PORT"] = request.getfixturevalue("postgresql")


@pytest.fixture
def s3(tmp_path):
    """The variables that name an empty bucket in SeaweedFS, which is fetched from conda-forge if it is missing."""
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    folder = tmp_path / "seaweed"
    folder.mkdir()
    account = {"name": "ringside", "credentials": [{"accessKey": "key", "secretKey": "secret"}], "actions": ["Admin"]}
    (folder / "accounts.json").write_text(json.dumps({"identities": [account]}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    command = [programs.find("weed", package="seaweedfs=4.18"), "server", "-s3", "-s3.config=accounts.json", "-dir=."]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=10MiB"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-filer.localSocket=filer", "-s3.localSocket=s3"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    keys = {"aws_access_key_id": "key", "aws_secret_access_key": "secret"}
    client = boto3.client("s3", endpoint_url=endpoint, config=Config(retries={"total_max_attempts": 1}), **keys)
    with serving(command, cwd=folder) as check:

        def takes_files():
            check()
            with suppress(BotoCoreError, ClientError):
                if not client.list_buckets()["Buckets"]:
                    client.create_bucket(Bucket="ringside")
                return client.put_object(Bucket="ringside", Key="not-ours", Body=b"somebody else's")

        eventually(takes_files)
        yield {
            "RINGSIDE_S3_ENDPOINT": endpoint,
            "RINGSIDE_S3_BUCKET": "ringside",
            "RINGSIDE_S3_PREFIX": "site",
            "RINGSIDE_S3_ACCESS_KEY": "key",
            "RINGSIDE_S3_SECRET_KEY": "secret",
        }


@pytest.fixture
def broker():
    class Broker:
        port = free_port()
        url = f"redis://127.0.0.1:{port}"

        def start(self):
            command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
            self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)

        def kill(self):
            self.process.kill()
            self.process.wait()

    broker = Broker()
    broker.start()
    yield broker
    broker.kill()
