from django.urls import path

from dashboard.views import sources

STAGE = "c/<slug:slug>/manage/stages/<int:number>/"

urlpatterns = [
    path(f"{STAGE}sources.zip", sources.download, name="manage-sources"),
    path(f"{STAGE}similarity/", sources.similarity, name="manage-similarity"),
    path(f"{STAGE}similarity/pair/", sources.pair, name="manage-similar-pair"),
]
