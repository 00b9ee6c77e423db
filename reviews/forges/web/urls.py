from django.urls import path

from reviews.forges.web import pages, routes
from reviews.models import Forge

api = [
    path("v1/rounds/<int:id>/github/merge/", routes.MergeOrder.as_view(), name="github_merge"),
    path("v1/rounds/<int:id>/github/issues/", routes.Filing.as_view(), name="github_issues"),
    path("v1/github/deliveries/", routes.Deliveries.as_view(), name="github_deliveries"),
    path("v1/github/deliveries/<int:id>/retry/", routes.RetryDelivery.as_view(), name="github_retry"),
    path("v1/github/webhook/", routes.webhook, {"forge": Forge.GITHUB}, name="github_webhook"),
    path("v1/gitea/webhook/", routes.webhook, {"forge": Forge.GITEA}, name="gitea_webhook"),
]
urlpatterns = [
    path("rounds/<int:id>/github/merge/", pages.merge, name="github_merge"),
    path("rounds/<int:id>/github/file/<str:key>/", pages.file_issue, name="github_file"),
    path("github/deliveries/<int:id>/retry/", pages.retry, name="github_retry"),
    path("repositories/<str:name>/github/connect/", pages.connect_repository, name="github_connect"),
    path("repositories/<str:name>/github/mode/", pages.mode, name="github_mode"),
]
