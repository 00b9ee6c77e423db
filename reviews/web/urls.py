from django.contrib.auth.views import LogoutView
from django.urls import path

from reviews.web import account, inbox, sign_in

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("sign-in/", sign_in.SignIn.as_view(), name="sign_in"),
    path("sign-in/<str:token>/", sign_in.one_time_link, name="one_time_link"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("settings/account/", account.account, name="account"),
]
