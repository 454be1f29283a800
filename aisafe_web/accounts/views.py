from typing import cast

from allauth.account import views as allauth
from allauth.decorators import rate_limit
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from aisafe_web import quota
from aisafe_web.accounts import signup
from aisafe_web.accounts.forms import ConfirmPasswordForm
from aisafe_web.accounts.models import User


def log_in(request: HttpRequest) -> HttpResponse:
    """While there is no account to log in to, go straight to making one."""
    if not User.objects.exists() and signup.is_open(request):
        return redirect(reverse("account_signup", query=request.GET))
    return cast(HttpResponse, allauth.login(request))


@login_required
def account(request: HttpRequest) -> HttpResponse:
    """Show the account. A POST makes a token, which is shown this once."""
    user = cast(User, request.user)
    context = {
        "new_token": AuthToken.objects.create(user)[1] if request.method == "POST" else None,
        "tokens": AuthToken.objects.filter(user=user).order_by("created"),
        "stored_bytes": quota.stored_bytes(user),
    }
    return render(request, "account/overview.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest) -> HttpResponse:
    for token in AuthToken.objects.filter(user=request.user):
        if token.token_key == request.POST.get("token"):
            token.delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")


@login_required
@rate_limit(action="reauthenticate")
def delete_account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = ConfirmPasswordForm(user, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "account/delete.html", {"form": form})
    user.delete()
    logout(request)
    messages.success(request, "Your account and all its files are deleted.")
    return redirect("home")
