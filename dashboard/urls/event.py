from django.urls import include, path

from dashboard.views import archiving, bracket, marks, operations, rulings, secret_maps, stages

pages = [
    path("stages/", stages.listing, name="manage-stages"),
    path("stages/new/", stages.new, name="manage-stage-new"),
    path("stages/<int:number>/", stages.detail, name="manage-stage"),
    path("stages/<int:number>/start/", stages.start, name="manage-start"),
    path("stages/<int:number>/stop-waiting/", stages.stop_waiting, name="manage-stop-waiting"),
    path("stages/<int:number>/rounds/", stages.set_rounds, name="manage-rounds"),
    path("stages/<int:number>/stop/", stages.stop, name="manage-stop"),
    path("stages/<int:number>/remove/", stages.remove, name="manage-stage-remove"),
    path("stages/<int:number>/secret-maps/", secret_maps.page, name="manage-secret-maps"),
    path("stages/<int:number>/secret-maps/<slug:map_id>/remove/", secret_maps.remove, name="manage-secret-map-remove"),
    path("release/", stages.embargoes, name="manage-embargoes"),
    path("release/<int:number>/", stages.release, name="manage-release"),
    path("release/<int:number>/all/", stages.lift_embargo, name="manage-lift-embargo"),
    path("rulings/", rulings.listing, name="manage-rulings"),
    path("rulings/new/", rulings.new, name="manage-ruling-new"),
    path("rulings/<slug:ruling_id>/undo/", rulings.undo, name="manage-ruling-undo"),
    path("operations/", operations.of_competition, name="manage-operations"),
    path("operations/pause/", operations.pause, name="manage-pause"),
    path("archive/", archiving.page, name="manage-archive"),
    path("marks.csv", marks.download, name="manage-marks"),
    path("archive/set/", archiving.set_archived, name="manage-set-archived"),
    path("archive/pruning/", archiving.pruning, name="manage-pruning"),
    path("archive/clone/", archiving.clone, name="manage-clone"),
]

urlpatterns = [
    path("c/<slug:slug>/bracket/", bracket.page, name="bracket"),
    path("c/<slug:slug>/manage/", include(pages)),
    path("operations/", operations.of_site, name="operations"),
    path("operations/tokens/<slug:token_id>/revoke/", operations.revoke, name="worker-token-revoke"),
]
