from django.urls import path

from dashboard.views import competition, match

urlpatterns = [
    path("c/<slug:slug>/", competition.overview, name="competition"),
    path("m/<slug:match_id>/", match.page, name="match"),
    path("m/<slug:match_id>/replay.json.gz", match.replay, name="replay"),
    path("games/<slug:game>/viewer.js", match.viewer, name="viewer"),
]
