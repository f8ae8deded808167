from django.urls import path

from dashboard.views import audit, brand, own_account

urlpatterns = [
    path("accounts/audit/", audit.of_site, name="audit"),
    path("accounts/site/", brand.page, name="brand"),
    path("accounts/profile/data.zip", own_account.download, name="own-data"),
    path("accounts/profile/delete/", own_account.delete, name="delete-account"),
    path("site/colours.css", brand.colours, name="brand-colours"),
    path("site/logo.<slug:image_type>", brand.logo, name="brand-logo"),
    path("c/<slug:slug>/manage/audit/", audit.of_competition, name="manage-audit"),
]
