from django.urls import path

from dashboard.views import games

urlpatterns = [
    path("games/", games.games, name="games"),
    # Under games/ they would hide games of these names.
    path("games/<game:game>/picture.svg", games.picture, name="game-picture"),
    path("operations/install/", games.install, name="game-install"),
    path("operations/packages/", games.choose_packages, name="packages"),
]
