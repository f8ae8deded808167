from django.urls import path

from dashboard.views import home

urlpatterns = [
    path("", home.home, name="home"),
    path("games/", home.games, name="games"),
    path("games/<slug:game>/", home.game, name="game"),
    path("games/<slug:game>/starters/<str:language>.zip", home.starter, name="starter"),
    path("games/<slug:game>/house/<str:name>.zip", home.house_source, name="house-source"),
]
