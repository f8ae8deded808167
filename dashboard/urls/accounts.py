from django.urls import include, path

from dashboard.views import accounts

urlpatterns = [
    path("accounts/first/<str:secret>/", accounts.first_organiser, name="first-organiser"),
    path("accounts/password/reset/", accounts.forgotten_password, name="forgotten-password"),
    path("accounts/reset/<str:secret>/", accounts.reset_password, name="reset-password"),
    path("accounts/reset-link/", accounts.make_reset_link, name="reset-link"),
    path("accounts/profile/", accounts.profile, name="profile"),
    path("accounts/teams/", accounts.teams, name="teams"),
    path("accounts/teams/<slug:team_id>/remove/", accounts.remove_from_team, name="team-remove"),
    path("accounts/people/", accounts.people, name="people"),
    path("accounts/", include("allauth.urls")),
]
