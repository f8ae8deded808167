from django.urls import path

from dashboard.views import strength

urlpatterns = [
    path("bots/<slug:bot_id>/tests/", strength.tests_page, name="bot-tests"),
    path("bots/<slug:bot_id>/tests/<slug:test_id>/", strength.test_page, name="bot-test"),
    path("bots/<slug:bot_id>/tests/<slug:test_id>/stop/", strength.stop, name="bot-test-stop"),
]
