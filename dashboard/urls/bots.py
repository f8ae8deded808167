from django.urls import path

from dashboard.views import bots, learning_data

SNAPSHOT = "bots/<slug:bot_id>/learning/<slug:slug>/<int:stage>/"

urlpatterns = [
    path("bots/", bots.own_bots, name="bots"),
    path("bots/new/", bots.new_bot, name="bot-new"),
    path("bots/<slug:bot_id>/", bots.bot, name="bot"),
    path("bots/<slug:bot_id>/versions/", bots.versions, name="bot-versions"),
    path("bots/<slug:bot_id>/versions/<int:number>/", bots.version, name="bot-version"),
    path("bots/<slug:bot_id>/versions/<int:number>/source/", bots.source, name="bot-source"),
    path("bots/<slug:bot_id>/versions/<int:number>/select/", bots.select_version, name="bot-select"),
    path("bots/<slug:bot_id>/settings/", bots.settings, name="bot-settings"),
    path("bots/<slug:bot_id>/retire/", bots.retire, name="bot-retire"),
    path("bots/<slug:bot_id>/learning/", learning_data.starting_data, name="bot-learning"),
    path("bots/<slug:bot_id>/learning/clear/", learning_data.clear, name="bot-learning-clear"),
    path("bots/<slug:bot_id>/learning/download/", learning_data.download, name="bot-learning-download"),
    path(SNAPSHOT, learning_data.snapshot, name="bot-snapshot"),
    path(f"{SNAPSHOT}download/", learning_data.download, name="bot-snapshot-download"),
]
