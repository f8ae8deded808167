"""Where Ringside departs from allauth's defaults."""

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "That username and password do not match.",
        "email_password_mismatch": "That address and password do not match.",
        "too_many_login_attempts": "Too many failed attempts to sign in. Try again in five minutes.",
    }

    def format_email_subject(self, subject: str) -> str:
        return f"Ringside: {subject}"

    def get_reset_password_from_key_url(self, key: str) -> str:
        # From the configured address, since behind a proxy the request may not know it.
        return f"{settings.SITE_URL}/accounts/password/reset/key/{key}/"
