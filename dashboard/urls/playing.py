from django.urls import path

from dashboard.views import playing

urlpatterns = [
    path("play/<game:game>/", playing.play, name="play"),
    path("m/<slug:match_id>/resign/", playing.resign, name="resign"),
    path("live/", playing.watch, name="watch-live"),
]
