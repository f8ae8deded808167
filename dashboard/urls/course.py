from django.urls import include, path

from dashboard.views import students

pages = [
    path("", students.start, name="manage-course"),
    path("roster/", students.listing, name="manage-roster"),
    path("roster/preview/", students.preview, name="manage-roster-preview"),
    path("roster/invitations.csv", students.invitations, name="manage-roster-invitations"),
    path("roster/<slug:student>/unmatch/", students.unmatch, name="manage-roster-unmatch"),
    path("roster/<slug:student>/drop/", students.drop, name="manage-roster-drop"),
]

urlpatterns = [
    path("c/<slug:slug>/manage/course/", include(pages)),
    path("invitations/<str:secret>/", students.invitation, name="roster-invitation"),
]
