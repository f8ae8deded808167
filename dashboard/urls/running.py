from django.urls import path

from dashboard.views import audit

urlpatterns = [
    path("accounts/audit/", audit.of_site, name="audit"),
    path("c/<slug:slug>/manage/audit/", audit.of_competition, name="manage-audit"),
]
