from django.urls import path

from dashboard.views import practice

urlpatterns = [
    path("bots/<slug:bot_id>/practice/", practice.practice_page, name="bot-practice"),
]
