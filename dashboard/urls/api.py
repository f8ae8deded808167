from django.urls import URLPattern, path, re_path
from django.views.generic import RedirectView

from dashboard.api.errors import naming_methods, nothing_here
from dashboard.api.root import api
from dashboard.views import tokens

_calls, _app, _namespace = api.urls
for _call in _calls:
    if isinstance(_call, URLPattern):
        _call.callback = naming_methods(_call.callback)

urlpatterns = [
    path("accounts/tokens/", tokens.tokens, name="tokens"),
    path("accounts/tokens/<slug:token_id>/revoke/", tokens.revoke, name="token-revoke"),
    path("api/v1/", RedirectView.as_view(pattern_name="api:openapi-view")),
    path("api/v1/", (_calls, _app, _namespace)),
    re_path(r"^api/", nothing_here),
]
