"""Only the parts of allauth that need no email."""

from allauth.account import views as allauth
from django.db import transaction
from django.urls import path

from aisafe_web.accounts import views

urlpatterns = [
    path("", views.account, name="account"),
    # One transaction, so that two people cannot share an invitation, and a failure uses none up.
    path("signup/", transaction.atomic(allauth.signup), name="account_signup"),
    path("login/", views.log_in, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("password/change/", allauth.password_change, name="account_change_password"),
    path("tokens/revoke/", views.revoke_token, name="revoke_token"),
    path("delete/", views.delete_account, name="delete_account"),
]
