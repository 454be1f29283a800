"""The operator's pages: accounts, their quotas, and invitations.

They have a site of their own, on which nothing else is registered. An operator can neither open a
job nor become its owner: there is no page for a token, a password or a username.
"""

from typing import Any

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.decorators import method_decorator

from aisafe_web import quota
from aisafe_web.accounts import operator
from aisafe_web.accounts.models import Invitation, User


class OperatorSite(admin.AdminSite):
    site_header = site_title = "AISafe admin"
    index_title = "Accounts and quotas"
    enable_nav_sidebar = False

    @method_decorator(secure_admin_login)  # the site's one log-in page, with its lockout
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")

    def get_urls(self) -> list[Any]:
        unwanted = {"view_on_site", "autocomplete", "password_change_done"}  # these take any model
        return [url for url in super().get_urls() if getattr(url, "name", None) not in unwanted]


site = OperatorSite()


@admin.register(User, site=site)
class UserAdmin(admin.ModelAdmin):
    list_display = ["username", "is_active", "operator", "stored", "waiting", "last_login"]
    list_filter = ["is_active"]
    search_fields = ["username"]
    ordering = ["username"]
    readonly_fields = ["username", "operator", "stored", "waiting", "date_joined", "last_login"]
    fieldsets = [
        (None, {"fields": ["username", "is_active", "operator", "date_joined", "last_login"]}),
        ("Quota", {"fields": ["stored", "storage_gib", "waiting", "queued_jobs"]}),
    ]

    @admin.display(boolean=True, ordering="is_staff")
    def operator(self, user: User) -> bool:
        return user.is_staff

    def stored(self, user: User) -> str:
        used, limit = quota.stored_bytes(user), user.max_stored_bytes
        return f"{quota.in_words(used)} of {quota.in_words(limit)}"

    @admin.display(description="Jobs waiting")
    def waiting(self, user: User) -> str:
        return f"{quota.waiting_jobs(user)} of {user.max_queued_jobs}"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # people are invited, and choose their own password

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "is_active__exact"  # any other filter could spell out a hidden value

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Count what goes with the accounts, and name none of it."""
        _, counts, _, protected = super().get_deleted_objects(objs, request)
        return [str(user) for user in objs], counts, set(), protected


@admin.register(Invitation, site=site)
class InvitationAdmin(admin.ModelAdmin):
    fields = ["expires_at"]
    ordering = ["expires_at"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, *_: Any, **__: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        link = operator.invite() if request.method == "POST" else None
        context = site.each_context(request) | {"title": "Invite someone", "link": link}
        return TemplateResponse(request, "admin/invite.html", context)
