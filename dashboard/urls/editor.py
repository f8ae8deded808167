from django.urls import path

from dashboard.views import editor

urlpatterns = [
    path("editor/", editor.start, name="editor-start"),
    path("editor/<slug:draft_id>/", editor.page, name="editor"),
    path("editor/<slug:draft_id>/files/", editor.files, name="editor-files"),
    path("editor/<slug:draft_id>/try/", editor.latest_try, name="editor-try"),
    path("editor/<slug:draft_id>/submit/", editor.submit, name="editor-submit"),
    path("editor/<slug:draft_id>/discard/", editor.discard, name="editor-discard"),
    path("editor/<slug:draft_id>/download/", editor.download, name="editor-download"),
    path("bots/<slug:bot_id>/edit/", editor.open_version, name="bot-edit"),
]
