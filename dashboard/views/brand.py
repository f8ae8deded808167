"""The page on which an administrator sets the site's look, and the files that carry it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dashboard.forms.refusals import posted, shown_on
from dashboard.forms.running import BrandForm
from dashboard.middleware import Request
from orchestrator.commands.brand import set_brand
from orchestrator.errors import Forbidden, NotFound
from orchestrator.reads import brand

# Pages ask for these with a query that changes when they do.
CACHED = {"Cache-Control": "public, max-age=3600"}


def page(request: Request) -> HttpResponse:
    if not request.viewer.is_admin:
        raise Forbidden("Only an administrator of the site can change its look.")
    look = brand.look()
    form = BrandForm(*posted(request), initial={"name": look.name, "colour": look.colour})
    if form.is_valid():
        with shown_on(form):
            chosen = form.cleaned_data
            set_brand(request.viewer, name=chosen["name"], colour=chosen["colour"], logo=form.chosen_logo())
            messages.success(request, "The site’s look is saved.")
            return redirect("brand")
    return render(request, "accounts/brand.html", {"form": form, "has_logo": bool(look.logo)})


@require_safe
def colours(request: Request) -> HttpResponse:
    if not (colour := brand.look().colour):
        raise NotFound
    response = render(request, "parts/brand.css", {"colour": colour}, content_type="text/css")
    response["Cache-Control"] = CACHED["Cache-Control"]
    return response


@require_safe
def logo(request: Request, image_type: str) -> HttpResponse:
    return HttpResponse(brand.logo(image_type), content_type=f"image/{image_type}", headers=CACHED)
