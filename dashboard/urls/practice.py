from django.urls import path

from dashboard.views import practice

urlpatterns = [
    path("bots/<slug:bot_id>/practice/", practice.practice_page, name="bot-practice"),
    path("bots/<slug:bot_id>/tests/", practice.tests_page, name="bot-tests"),
    path("bots/<slug:bot_id>/tests/<slug:test_id>/", practice.test_page, name="bot-test"),
    path("bots/<slug:bot_id>/tests/<slug:test_id>/stop/", practice.stop, name="bot-test-stop"),
]
