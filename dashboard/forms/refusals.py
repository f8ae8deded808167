"""A command's refusal, shown on the page that asked for it instead of on an error page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest

from games.errors import InputError
from orchestrator.errors import Forbidden, NotFound


def posted(request: HttpRequest) -> tuple[Any, Any]:
    """A form's first arguments: it is bound by any POST, even one with every box unticked."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


@contextmanager
def shown_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """The form comes back with the reason, and with all that was typed."""
    try:
        yield
    except (NotFound, Forbidden):
        raise
    except InputError as error:
        form.add_error(field, str(error))


@contextmanager
def shown_as_message(request: HttpRequest, success: str = "") -> Iterator[None]:
    """For buttons, which have nothing typed to keep."""
    try:
        yield
    except (NotFound, Forbidden):
        raise
    except InputError as error:
        show_refusal(request, error)
    else:
        messages.success(request, success)


def show_refusal(request: HttpRequest, error: InputError) -> None:
    """On the page that the view redirects to."""
    messages.error(request, str(error))
    vars(request)["refused"] = True


def was_refused(request: HttpRequest) -> bool:
    return "refused" in vars(request)
