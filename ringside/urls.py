from django.urls import include, path

from orchestrator import admin

urlpatterns = [path("admin/", admin.site.urls), path("", include("dashboard.urls"))]
