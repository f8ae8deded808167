from django.urls import include, path

from dashboard.views import extensions, grades, students

pages = [
    path("", students.start, name="manage-course"),
    path("roster/", students.listing, name="manage-roster"),
    path("roster/preview/", students.preview, name="manage-roster-preview"),
    path("roster/invitations.csv", students.invitations, name="manage-roster-invitations"),
    path("roster/copy/", students.copy, name="manage-roster-copy"),
    path("roster/mail/", students.mail_invitations, name="manage-roster-mail"),
    path("roster/<slug:student>/unmatch/", students.unmatch, name="manage-roster-unmatch"),
    path("roster/<slug:student>/drop/", students.drop, name="manage-roster-drop"),
    path("extensions/", extensions.listing, name="manage-extensions"),
    path("extensions/<slug:extension_id>/revoke/", extensions.revoke, name="manage-extension-revoke"),
    path("marks/", grades.gradebook, name="manage-grades"),
    path("marks/export.csv", grades.export, name="manage-grades-export"),
    path("marks/person/", grades.person, name="manage-grades-person"),
    path("marks/stages/<int:number>/", grades.scheme, name="manage-scheme"),
    path("marks/stages/<int:number>/release/", grades.release, name="manage-grades-release"),
]

urlpatterns = [
    path("c/<slug:slug>/manage/course/", include(pages)),
    path("c/<slug:slug>/marks/", grades.own, name="own-marks"),
    path("invitations/<str:secret>/", students.invitation, name="roster-invitation"),
]
