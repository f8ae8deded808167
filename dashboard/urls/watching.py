from django.urls import path

from dashboard.assets import kept_by_digest
from dashboard.views import competition, curves, entrant, maps, match, match_list, presenter, standings

urlpatterns = [
    path("c/<slug:slug>/", competition.overview, name="competition"),
    path("c/<slug:slug>/standings/", standings.full, name="standings"),
    path("c/<slug:slug>/crosstable/", standings.crosstable, name="crosstable"),
    path("c/<slug:slug>/curves/", curves.page, name="curves"),
    path("c/<slug:slug>/maps/", maps.overview, name="maps"),
    path("c/<slug:slug>/maps/<str:map_id>/", maps.page, name="map"),
    path("c/<slug:slug>/matches/", match_list.page, name="matches"),
    path("c/<slug:slug>/bots/<str:handle>/", entrant.page, name="entrant"),
    path("c/<slug:slug>/bots/<str:handle>/v/<str:other>/", entrant.pairing, name="pairing"),
    path("c/<slug:slug>/present/", presenter.page, name="present"),
    path("m/<slug:match_id>/map.txt", match.map_file, name="match-map"),
    path("m/<slug:match_id>/", match.page, name="match"),
    path("m/<slug:match_id>/replay.json.gz", match.replay, name="replay"),
    path("m/<slug:match_id>/drawings.json", match.drawings, name="drawings"),
    path("m/<slug:match_id>/record.<str:extension>", match.record, name="record"),
    path("c/<slug:slug>/records.<str:extension>", match.joined_records, name="records"),
    path("c/<slug:slug>/records-<int:stage>.<str:extension>", match.joined_records, name="stage-records"),
    path("games/<game:game>/viewer.js", kept_by_digest(match.viewer), name="viewer"),
    path("games/<game:game>/viewer.html", kept_by_digest(match.page_viewer), name="page-viewer"),
]
