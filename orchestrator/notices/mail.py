"""A notice as a plain-text mail."""

from smtplib import SMTPRecipientsRefused

from allauth.account.models import EmailAddress
from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.utils import DNS_NAME

from orchestrator.models import Brand, Delivery

from .failures import NotSent


def address_of(user_id: int) -> str:
    """Only a verified one: anybody can type somebody else's."""
    addresses = EmailAddress.objects.filter(user=user_id, verified=True).order_by("-primary", "pk")
    return addresses.values_list("email", flat=True).first() or ""


def send(delivery: Delivery) -> None:
    notice = delivery.notice
    assert notice
    address = address_of(notice.user_id)
    if not (settings.MAIL_CONFIGURED and address and notice.user.wants_mail and notice.user.is_active):
        raise NotSent("It is no longer wanted, or has no verified address to go to.", for_good=True)
    choices = f"{settings.SITE_URL}/accounts/notices/"
    paragraphs = [notice.title, notice.text, settings.SITE_URL + notice.path, f"-- \nTo stop these mails: {choices}"]
    deliver(delivery, address, notice.title, paragraphs, {"List-Unsubscribe": f"<{choices}>"})


def deliver(
    delivery: Delivery, address: str, title: str, paragraphs: list[str], more_headers: dict[str, str] | None = None
) -> None:
    site = (Brand.objects.first() or Brand()).name or Brand.DEFAULT_NAME
    headers = {
        # The same at each try, so that a mail which went twice can be told for one.
        "Message-ID": f"<{delivery.public_id}@{DNS_NAME}>",
        "Auto-Submitted": "auto-generated",
        **(more_headers or {}),
    }
    subject = " ".join(f"{site}: {title}".split())
    try:
        EmailMessage(subject, "\n\n".join(filter(None, paragraphs)), to=[address], headers=headers).send()
    except SMTPRecipientsRefused as refusal:
        code = max(code for code, _ in refusal.recipients.values())
        raise NotSent(f"The mail server refused the address with {code}.", for_good=code >= 500) from None
    except OSError as error:
        raise NotSent(f"The mail server did not take it ({type(error).__name__}).") from None
