"""The site under uvicorn in this process, on a real Redis and the test's database. The test decides each result."""

import socket
import subprocess
import threading

import pytest
import uvicorn
from django.conf import settings
from django.test import Client

from orchestrator.infra import notify
from tests.support.waiting import eventually, free_port


class Site:
    def __init__(self):
        self.port, self.redis_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start_redis(self):
        command = ["redis-server", "--port", str(self.redis_port), "--bind", "127.0.0.1", "--save", ""]
        self.redis = subprocess.Popen(command, stdout=subprocess.DEVNULL)

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.redis_port)) == 0

        eventually(listening)

    def stop_redis(self):
        self.redis.kill()
        self.redis.wait()

    def start(self):
        options = {"lifespan": "off", "log_config": None, "timeout_graceful_shutdown": 2}
        self.server = uvicorn.Server(uvicorn.Config("ringside.asgi:application", port=self.port, **options))
        self.thread = threading.Thread(target=self.server.run, daemon=True)
        self.thread.start()
        eventually(lambda: self.server.started)

    def stop(self):
        self.server.should_exit = True
        self.thread.join(60)

    def session_of(self, user):
        client = Client()
        client.force_login(user)
        return client.cookies[settings.SESSION_COOKIE_NAME].value

    def sign_in(self, page, user):
        page.context.add_cookies(
            [{"name": settings.SESSION_COOKIE_NAME, "value": self.session_of(user), "url": self.url}]
        )


@pytest.fixture
def site(transactional_db, settings):
    running = Site()
    running.start_redis()
    try:
        layer = {"hosts": [f"redis://127.0.0.1:{running.redis_port}"]}
        settings.CHANNEL_LAYERS = {
            "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": layer}
        }
        running.start()
        yield running
        notify.flush()
        running.stop()
    finally:
        running.stop_redis()
