"""Random names and secrets. Nothing that a visitor sees can be counted up or guessed."""

import base64
import hashlib
import secrets


def new_public_id() -> str:
    return base64.b32encode(secrets.token_bytes(10)).decode().lower()[:14]


def new_seed() -> int:
    return secrets.randbits(62)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def hash_secret(secret: str) -> str:
    """Secrets are long and random, so a plain hash is enough to make a stolen table useless."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
