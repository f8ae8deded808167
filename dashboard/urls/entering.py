from django.urls import path

from dashboard.views import entering

urlpatterns = [
    path("c/<slug:slug>/rules/", entering.rules, name="rules"),
    path("c/<slug:slug>/join/", entering.join, name="join"),
    path("c/<slug:slug>/enter/", entering.own_entries, name="enter"),
    path("c/<slug:slug>/enter/<slug:bot_id>/", entering.enter_bot, name="enter-bot"),
    path("c/<slug:slug>/withdraw/<slug:bot_id>/", entering.withdraw_bot, name="withdraw-bot"),
]
