from django.urls import include, path

from dashboard.views import manage, roster

pages = [
    path("", manage.overview, name="manage"),
    path("settings/", manage.settings, name="manage-settings"),
    path("delete/", manage.delete, name="manage-delete"),
    path("maps/", manage.maps, name="manage-maps"),
    path("maps/<slug:map_id>/", manage.map_file, name="manage-map-file"),
    path("maps/<slug:map_id>/remove/", manage.remove_map, name="manage-map-remove"),
    path("maps/<slug:map_id>/aside/", manage.set_map_aside, name="manage-map-aside"),
    path("bots/", roster.bots, name="manage-bots"),
    path("bots/house/", roster.add_house_bot, name="manage-house-bot"),
    path("bots/carry-over/", roster.carry_over, name="manage-carry-over"),
    path("bots/<slug:bot_id>/eligible/", roster.set_eligible, name="manage-bot-eligible"),
    path("bots/<slug:bot_id>/remove/", roster.remove_bot, name="manage-bot-remove"),
    path("people/", roster.people, name="manage-people"),
    path("people/remove/", roster.remove_member, name="manage-member-remove"),
    path("people/remove-organiser/", roster.remove_organiser, name="manage-organiser-remove"),
    path("people/new-code/", roster.renew_join_code, name="manage-join-code"),
]

urlpatterns = [
    path("competitions/new/", manage.new_competition, name="competition-new"),
    path("c/<slug:slug>/manage/", include(pages)),
]
