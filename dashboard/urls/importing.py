from django.urls import path

from dashboard.views import importing

urlpatterns = [
    path("competitions/import/", importing.first, name="competition-import"),
    path("c/<slug:slug>/manage/import/", importing.longer_copy, name="manage-import"),
]
