from django.urls import include, path

from reviews.api import urls as api
from reviews.backend import route
from reviews.forges.github import urls as github

urlpatterns = [
    path("api/", include(([*github.api, *route.urlpatterns, *api.urlpatterns], "api"))),
    path("", include(github)),
    path("sso/", include("reviews.web.single_sign_on")),
    path("", include("reviews.web.urls")),
]

handler400 = "reviews.web.refusals.bad_request"
handler403 = "reviews.web.refusals.forbidden"
handler404 = "reviews.web.refusals.not_found"
handler500 = "reviews.web.refusals.server_error"
