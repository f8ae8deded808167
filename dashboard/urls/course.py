from django.urls import include, path

from dashboard.views import extensions, students

pages = [
    path("", students.start, name="manage-course"),
    path("roster/", students.listing, name="manage-roster"),
    path("roster/preview/", students.preview, name="manage-roster-preview"),
    path("roster/invitations.csv", students.invitations, name="manage-roster-invitations"),
    path("roster/<slug:student>/unmatch/", students.unmatch, name="manage-roster-unmatch"),
    path("roster/<slug:student>/drop/", students.drop, name="manage-roster-drop"),
    path("extensions/", extensions.listing, name="manage-extensions"),
    path("extensions/<slug:extension_id>/revoke/", extensions.revoke, name="manage-extension-revoke"),
]

urlpatterns = [
    path("c/<slug:slug>/manage/course/", include(pages)),
    path("invitations/<str:secret>/", students.invitation, name="roster-invitation"),
]
