from django.urls import include, path

urlpatterns = [
    path("api/", include("reviews.api.urls")),
    path("", include("reviews.web.urls")),
]

handler400 = "reviews.web.refusals.bad_request"
handler403 = "reviews.web.refusals.forbidden"
handler404 = "reviews.web.refusals.not_found"
handler500 = "reviews.web.refusals.server_error"
