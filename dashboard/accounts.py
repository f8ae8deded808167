"""Where Ringside departs from allauth's defaults."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings

from games.errors import HostFailure
from orchestrator.access import viewer_of
from orchestrator.commands.students import match_own_addresses
from orchestrator.reads.brand import look

log = logging.getLogger(__name__)


class MailNotSent(HostFailure):
    pass


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "That username and password do not match.",
        "email_password_mismatch": "That address and password do not match.",
        "too_many_login_attempts": "Too many failed attempts to sign in. Try again in five minutes.",
    }

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            log.error("The mail server did not take a message: %s", error)
            raise MailNotSent(
                "This site’s mail server did not take the message. Try again later, or ask an organiser for a link."
            ) from error

    def confirm_email(self, request: Any, email_address: Any) -> bool:
        confirmed = bool(super().confirm_email(request, email_address))
        if confirmed and email_address.user.is_active:
            match_own_addresses(viewer_of(email_address.user))
        return confirmed

    def post_login(self, request: Any, user: Any, **options: Any) -> Any:
        """Single sign-on brings addresses that its provider has verified."""
        match_own_addresses(viewer_of(user))
        return super().post_login(request, user, **options)

    def format_email_subject(self, subject: str) -> str:
        return f"{look().name}: {subject}"

    def get_reset_password_from_key_url(self, key: str) -> str:
        # From the configured address, since behind a proxy the request may not know it.
        return f"{settings.SITE_URL}/accounts/password/reset/key/{key}/"
