"""`ringside up` behind real nginx with docker/nginx.conf, and a worker that joins it as from another machine."""

import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest
import redis
from playwright.sync_api import expect

from tests.ringside.test_first_tournament import create_account
from tests.support.servers import serving
from tests.support.waiting import eventually, free_port

EXAMPLE = Path(__file__).parents[3] / "docker/nginx.conf"
TEMPORARY = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"


@pytest.fixture
def proxy(tmp_path):
    """Its own port, the port that it expects the site on, and its certificate."""
    outer, inner, certificate = free_port(), free_port(), tmp_path / "fullchain.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    request += " -addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    server = re.sub(r"/etc/letsencrypt/live/[^/]+", str(tmp_path), EXAMPLE.read_text())
    server = server.replace("listen 443", f"listen 127.0.0.1:{outer}").replace(":8000", f":{inner}")
    server = server.replace("listen 80;", f"listen unix:{tmp_path}/plain;")
    folders = "".join(f"{kind}_temp_path {tmp_path / kind};" for kind in TEMPORARY)
    http = f"http {{ access_log off; {folders}\n{server} }}"
    main = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} {http}"
    (tmp_path / "nginx.conf").write_text(main)
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with serving([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as check:

        def listening():
            check()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", outer)) == 0

        eventually(listening)
        yield outer, inner, certificate


def test_people_and_workers_use_the_site_over_tls(launch, proxy, new_page, tmp_path):
    outer, inner, certificate = proxy
    url, broker_port = f"https://localhost:{outer}", free_port()
    up = launch("up", "--port", inner, "--slots", 1, "--broker-port", broker_port, RINGSIDE_SITE_URL=url)
    page = new_page(ignore_https_errors=True)

    page.goto(up.organiser_link)
    create_account(page, "organiser", "Become the organiser")
    page.get_by_role("link", name="New competition").click()
    page.get_by_label("Name", exact=True).fill("Cup")
    page.get_by_role("button", name="Create the competition").click()
    expect(page.locator("[data-socket]")).to_contain_text("Live updates")
    secure = {cookie["name"] for cookie in page.context.cookies() if cookie["secure"]}
    assert secure >= {"sessionid", "csrftoken"}

    headers = httpx.get(url, verify=ssl.create_default_context(cafile=certificate), timeout=60).headers
    assert "max-age=2592000" in headers["strict-transport-security"]
    assert "default-src 'self'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert httpx.get(f"http://127.0.0.1:{inner}/c/cup/", timeout=60).headers["location"] == f"{url}/c/cup/"
    assert httpx.get(f"http://127.0.0.1:{inner}/healthz", timeout=60).status_code == 200
    checked = up.command("manage", "check", "--deploy", "--fail-level", "DEBUG")
    assert checked.stderr + checked.stdout == "System check identified no issues (0 silenced).\n"

    with pytest.raises(redis.AuthenticationError):
        redis.Redis(port=broker_port).ping()
    token = up.python("""
        from orchestrator.access import SYSTEM
        from orchestrator.commands.workers import create_worker_token
        print(json.dumps(create_worker_token(SYSTEM, "Lab")))
    """)
    broker = f"redis://:{(up.data / 'redis-password').read_text()}@localhost:{broker_port}"
    joining = ["--server", url, "--broker", broker, f"--token={token}", "--cache", tmp_path / "cache"]
    launch("worker", *joining, "--name", "lab", "--slots", 1, SSL_CERT_FILE=str(certificate))
    eventually(lambda: up.count("worker", name="lab") and up.count("worker", name="local"))
