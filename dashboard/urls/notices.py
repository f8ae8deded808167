from django.urls import path

from dashboard.views import notices

urlpatterns = [
    path("accounts/notices/", notices.own, name="notices"),
    path("accounts/notices/mail/", notices.choose_mail, name="notices-mail"),
    path("c/<slug:slug>/news/", notices.news, name="news"),
    path("c/<slug:slug>/manage/news/", notices.announce, name="manage-news"),
    path("c/<slug:slug>/manage/news/webhook/", notices.webhook, name="manage-webhook"),
    path(
        "c/<slug:slug>/manage/news/<slug:announcement_id>/remove/",
        notices.remove_announcement,
        name="manage-announcement-remove",
    ),
]
