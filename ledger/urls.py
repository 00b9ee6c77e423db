from django.urls import include, path

from reviews.api import urls as api
from reviews.backend import route
from reviews.forges.web import urls as forges

urlpatterns = [
    path("api/", include(([*forges.api, *route.urlpatterns, *api.urlpatterns], "api"))),
    path("", include(forges)),
    path("sso/", include("reviews.web.single_sign_on")),
    path("", include("reviews.web.urls")),
]

handler400 = "reviews.web.refusals.bad_request"
handler403 = "reviews.web.refusals.forbidden"
handler404 = "reviews.web.refusals.not_found"
handler500 = "reviews.web.refusals.server_error"
