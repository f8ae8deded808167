from django.urls import path

from dashboard.views import export

urlpatterns = [path("c/<slug:slug>/manage/export/", export.download, name="manage-export")]
