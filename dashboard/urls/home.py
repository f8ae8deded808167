from django.urls import path

from dashboard.views import home

urlpatterns = [
    path("", home.home, name="home"),
    path("games/<game:game>/", home.game, name="game"),
    path("games/<game:game>/starters/<str:language>.zip", home.starter, name="starter"),
    path("games/<game:game>/house/<str:name>.zip", home.house_source, name="house-source"),
]
