"""An event as a request that Slack and Discord both accept, signed as Standard Webhooks specifies."""

import base64
import hmac
import html
import logging
import secrets
import time
from typing import Any

import httpx
import orjson

from orchestrator.models import Delivery

from .failures import NotSent

SECRET_PREFIX = "whsec_"
TIMEOUT_SECONDS = 10
MAX_CHARACTERS = 2000
"""Discord refuses a longer message."""
WORTH_RETRYING = (408, 429)
MAX_WAIT_SECONDS = 3600

# At the level INFO it logs each address, and a chat's address is its password.
logging.getLogger("httpx").setLevel(logging.WARNING)


def new_signing_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signature(secret: str, message_id: str, timestamp: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return "v1," + base64.b64encode(digest).decode()


def body_of(event: dict[str, Any]) -> bytes:
    """Slack reads `text`, and Discord `content`. Neither lets what was typed mention anybody."""
    words = "\n".join(filter(None, [event["title"], event["text"]]))
    room = MAX_CHARACTERS - len(event["url"]) - len("…\n")
    # Counted as UTF-16 counts, in which an emoji is two characters.
    kept = words.encode("utf-16-le")[: 2 * room].decode("utf-16-le", "ignore")
    message = f"{kept}{'' if kept == words else '…'}\n{event['url']}"
    return orjson.dumps(
        {
            "text": html.escape(message, quote=False),
            "content": message,
            "allowed_mentions": {"parse": []},
            "event": event,
        }
    )


def send(delivery: Delivery) -> None:
    webhook = delivery.webhook
    assert webhook
    body = body_of(delivery.body)
    timestamp = int(time.time())
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Ringside",
        "webhook-id": delivery.public_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(webhook.signing_secret, delivery.public_id, timestamp, body),
    }
    try:
        # Streamed, so that the answer's body is never read. No redirect is followed.
        with httpx.stream("POST", webhook.url, content=body, headers=headers, timeout=TIMEOUT_SECONDS) as answer:
            status = answer.status_code
            wait = answer.headers.get("Retry-After", "")
    except httpx.HTTPError as error:
        raise NotSent(f"It could not be reached ({type(error).__name__}).") from None
    if not answer.is_success:
        raise NotSent(
            f"It answered {status}.",
            for_good=status < 500 and status not in WORTH_RETRYING,
            wait_seconds=min(int(wait[:9]), MAX_WAIT_SECONDS) if wait.isdecimal() else 0,
        )
