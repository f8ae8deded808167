from django.urls import path

from dashboard.views import export

urlpatterns = [
    path("c/<slug:slug>/manage/archive/site/", export.page, name="manage-static-site"),
    path("c/<slug:slug>/manage/archive/site.zip", export.file, name="manage-static-site-file"),
    path("c/<slug:slug>/manage/export/", export.download, name="manage-export"),
]
