"""Mail and posts, to servers that these tests start on loopback."""

import json
import logging
import threading

import pytest
from allauth.account.models import EmailAddress
from django.utils import timezone

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import notices
from orchestrator.errors import Invalid
from orchestrator.models import Delivery, User, Webhook
from orchestrator.notices import delivery, webhooks
from orchestrator.reads.notices import webhook_status
from tests.factories import make_competition, play_all
from tests.support.waiting import eventually

pytestmark = pytest.mark.django_db


def time_passes():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())


def seconds_to_wait():
    return round((Delivery.objects.get().due_at - timezone.now()).total_seconds(), -1)


def subscribe(name, verified=True, wanted=True):
    user = User.objects.get(username=name)
    EmailAddress.objects.create(user=user, email=f"{name}@example.org", verified=verified, primary=True)
    notices.choose_mail(viewer_of(user), wanted)


def test_mail_goes_once_to_those_who_want_it_and_have_a_verified_address(mail_server):
    make_competition(["alice", "bob", "carol"], name="Café Cup", start=False)
    subscribe("alice")
    subscribe("bob", verified=False)
    subscribe("carol", wanted=False)
    notices.announce(SYSTEM, "cafe-cup", "Bcc: bob@example.org\n.\nRoom 12")
    mail_server.answers.append(451)

    delivery.send_mails()
    delivery.send_mails()
    assert mail_server.received == []
    for _ in range(2):
        time_passes()
        delivery.send_mails()

    (message,) = mail_server.received
    assert (message["To"], message["Bcc"], message["Subject"]) == (
        "alice@example.org",
        None,
        "Ringside: News from Café Cup",
    )
    assert all(words in message.get_content() for words in ("Room 12", "/c/cafe-cup/news/", "/accounts/notices/"))
    assert not Delivery.objects.exclude(due_at=None).exists()


def test_the_signature_is_that_of_the_published_example_of_standard_webhooks():
    example = ("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330)

    assert webhooks.signature(*example, b'{"test": 2432232314}') == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_post_is_signed_fits_slack_and_discord_and_mentions_nobody(receiver, caplog):
    caplog.set_level(logging.INFO)
    make_competition([], start=False)
    notices.set_webhook(SYSTEM, "cup", f" {receiver.url} ")
    notices.announce(SYSTEM, "cup", "<!channel> @everyone & " + "🎉" * 3000)

    delivery.send_posts()

    _, post = receiver.received
    signed = (post.headers["webhook-id"], int(post.headers["webhook-timestamp"]), post.body)
    assert post.headers["webhook-signature"] == webhooks.signature(Webhook.objects.get().signing_secret, *signed)
    body = json.loads(post.body)
    assert "&lt;!channel&gt; @everyone &amp; 🎉" in body["text"]
    assert 1990 < len(body["content"].encode("utf-16-le")) / 2 <= 2000
    assert body["content"].endswith("/c/cup/news/")
    assert (body["allowed_mentions"], body["event"]["type"]) == ({"parse": []}, "announcement")
    assert "hook-secret" not in caplog.text


def test_a_post_is_retried_with_the_same_id_and_no_sooner_than_it_is_asked_to(receiver):
    make_competition([], start=False)
    notices.set_webhook(SYSTEM, "cup", receiver.url)
    receiver.answers += [429, 503, 500]
    waits = []

    for _ in range(3):
        delivery.send_posts()
        waits.append(seconds_to_wait())
        time_passes()
    delivery.send_posts()

    assert waits == [120, 120, 300]
    assert [post.headers["webhook-id"] for post in receiver.received] == [Delivery.objects.get().public_id] * 4
    assert [line.state for line in webhook_status(SYSTEM, "cup").deliveries] == ["sent"]


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (307, 1), (500, 8)])
def test_it_gives_up_and_says_why_and_follows_no_redirect(receiver, status, tries):
    make_competition([], start=False)
    notices.set_webhook(SYSTEM, "cup", receiver.url)
    receiver.answers += [status] * 10

    for _ in range(10):
        delivery.send_posts()
        time_passes()

    (line,) = webhook_status(SYSTEM, "cup").deliveries
    assert (line.state, line.error) == ("failed", f"It answered {status}.")
    assert [post.path for post in receiver.received] == ["/hook-secret"] * tries


@pytest.mark.parametrize("url", ["", "127.0.0.1/x", "file:///x", "http://", "http://127.0.0.1:99999/", "http://a b/"])
def test_an_address_that_cannot_be_posted_to_is_refused(url):
    make_competition([], start=False)
    with pytest.raises(Invalid, match="looks like https"):
        notices.set_webhook(SYSTEM, "cup", url)


@pytest.mark.integration
def test_a_receiver_that_hangs_holds_up_no_match_and_no_mail(transactional_db, receiver, mail_server, monkeypatch):
    monkeypatch.setattr(delivery, "SEND_SECONDS", 0.1)
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 60)
    make_competition(["alice", "bob"])
    subscribe("alice")
    receiver.answering.clear()
    notices.set_webhook(SYSTEM, "cup", receiver.url)
    stop = threading.Event()
    threads = delivery.start(stop)
    try:
        eventually(lambda: receiver.received)
        notices.announce(SYSTEM, "cup", "Hello.")

        assert play_all() == 2
        eventually(lambda: mail_server.received)
        assert len(receiver.received) == 1
        receiver.answering.set()
        eventually(lambda: any(b"stage.finished" in post.body for post in receiver.received))
    finally:
        stop.set()
        receiver.answering.set()
        for thread in threads:
            thread.join()
