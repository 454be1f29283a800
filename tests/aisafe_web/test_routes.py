"""Every route, as its owner, as an outsider and as nobody. A route that is not listed fails."""

import re
from dataclasses import dataclass

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.routing import URLRouter
from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from aisafe_web.accounts import operator
from aisafe_web.accounts.models import Invitation
from aisafe_web.asgi import application
from aisafe_web.live import processes
from aisafe_web.live.models import OutputLink
from tests.aisafe_web.in_process import finished_job, text
from tests.aisafe_web.live.test_sockets import PATIENCE_S, connected, dial, heard

PRIVATE_NAME, PRIVATE_TEXT = "biopsy.txt", "benign"


@dataclass(frozen=True)
class Route:
    access: str  # public, account, owner or operator
    methods: str = "GET"
    url: str = ""  # where the pattern has parameters


def owners(url, methods="GET"):
    return Route("owner", methods, url)


def operators(url="", methods="GET"):
    return Route("operator", methods, url)


ROUTES = {
    "": Route("public"),
    "healthz": Route("public"),
    "metrics": Route("scraper"),  # a 404 without its own token: see test_scale_out.py
    "accounts/": Route("account", "GET POST"),
    "accounts/signup/": Route("public", "GET POST"),
    "accounts/login/": Route("public", "GET POST"),
    "accounts/logout/": Route("public", "GET POST"),
    "accounts/inactive/": Route("public"),
    "accounts/password/change/": Route("account", "GET POST"),
    "accounts/tokens/revoke/": Route("account", "POST"),
    "accounts/delete/": Route("account", "GET POST"),
    "live/": Route("account"),
    "live/output/": Route("public"),  # an empty page, until its socket is given the link's secret
    "tools/<slug:name>/": owners("/tools/toy/?from={job}"),
    "jobs/": Route("account"),
    "jobs/<uuid:id>/": owners("/jobs/{job}/"),
    "jobs/<uuid:id>/cancel/": owners("/jobs/{job}/cancel/", "POST"),
    "jobs/<uuid:id>/delete/": owners("/jobs/{job}/delete/", "POST"),
    "api/schema/": Route("public"),
    "api/docs/": Route("public"),
    "api/live/link/": Route("account", "POST DELETE"),
    "api/uploads/": Route("account", "POST"),
    "api/uploads/<uuid:id>": owners("/api/uploads/{upload}", "GET HEAD PATCH DELETE"),
    "api/uploads/<uuid:id>/": owners("/api/uploads/{upload}/", "GET HEAD PATCH DELETE"),
    "api/samples/": Route("account", "POST"),
    "api/inspections/": Route("account", "POST"),
    "api/jobs/": Route("account", "GET POST"),
    "api/jobs/<uuid:id>/": owners("/api/jobs/{job}/", "GET DELETE"),
    "api/jobs/<uuid:id>/cancel/": owners("/api/jobs/{job}/cancel/", "POST"),
    "api/jobs/<uuid:id>/archive.zip": owners("/api/jobs/{job}/archive.zip"),
    "api/jobs/<uuid:id>/files/<int:number>/<str:name>": owners("{private_file}"),
    "admin/": operators(),
    "admin/login/": operators(),
    "admin/logout/": operators(methods="POST"),
    "admin/password_change/": operators(),
    "admin/jsi18n/": operators(),
    "admin/^(?P<app_label>accounts)/$": operators("/admin/accounts/"),
    "admin/(?P<url>.*)$": operators("/admin/accounts"),
    **{
        f"admin/accounts/{model}/{pattern}": operators(f"/admin/accounts/{model}/{url}", methods)
        for model in ("user", "invitation")
        for pattern, url, methods in (
            ("", "", "GET POST"),
            ("add/", "add/", "GET POST"),
            ("<path:object_id>/", f"{{{model}}}/", "GET"),
            ("<path:object_id>/history/", f"{{{model}}}/history/", "GET"),
            ("<path:object_id>/change/", f"{{{model}}}/change/", "GET POST"),
            ("<path:object_id>/delete/", f"{{{model}}}/delete/", "GET POST"),
        )
    },
}
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
SOCKETS = {"ws/live/camera/": "account", "ws/live/check/": "account", "ws/live/output/": "secret"}


@pytest.fixture
def visit(owner, django_user_model, monkeypatch):
    """Ask for a route as someone, and undo whatever that changed in the database."""
    monkeypatch.setattr(processes, "warm_up", lambda: None)
    job = finished_job(owner, text(owner, PRIVATE_NAME, PRIVATE_TEXT.encode()))
    people = {"owner": owner, "nobody": None}
    people["outsider"] = django_user_model.objects.create_user("outsider", password="long enough")
    people["operator"] = django_user_model.objects.create_superuser(
        "operator", password="long enough"
    )
    operator.invite()
    names = {"job": job.id, "upload": job.inputs.get().upload_id, "user": owner.pk}
    names |= {"private_file": job.private_files[0].url, "invitation": Invitation.objects.get().pk}

    def visit(who, method, pattern, **client_options):
        with transaction.atomic():
            client = Client(**client_options)
            if people[who]:
                client.force_login(people[who])
            url = (ROUTES[pattern].url or f"/{pattern}").format(**names)
            response = client.generic(method, url)
            response.shown = "" if response.streaming else response.content.decode()
            transaction.set_rollback(True)
        return response

    visit.private = re.compile(f"{PRIVATE_NAME}|{PRIVATE_TEXT}|dear diary", re.IGNORECASE)
    return visit


def requests(*kinds):
    routes = ((pattern, route) for pattern, route in ROUTES.items() if route.access in kinds)
    return [(method, pattern) for pattern, route in routes for method in route.methods.split()]


def is_turned_away(response):
    to_log_in = re.match("/(accounts|admin)/login/|/admin/$", response.get("Location", ""))
    return response.status_code in (401, 403) or bool(to_log_in)


def test_every_route_is_listed_here():
    views = extract_views_from_urlpatterns(get_resolver().url_patterns)
    assert {pattern for _, pattern, *_ in views} == set(ROUTES)
    router = application.application_mapping["websocket"]
    while not isinstance(router, URLRouter):
        router = router.inner
    assert {str(route.pattern) for route in router.routes} == {*SOCKETS, ""}


def test_the_owner_is_let_in(visit):
    for method, pattern in requests("public", "account", "owner"):
        response = visit("owner", method, pattern)
        assert not is_turned_away(response), (method, pattern)
        assert response.status_code not in (404, 405), (method, pattern)
    assert visit.private.search(visit("owner", "GET", "jobs/<uuid:id>/").shown)


def test_nobody_gets_past_the_log_in(visit):
    for method, pattern in requests("account", "owner", "operator"):
        assert is_turned_away(visit("nobody", method, pattern)), (method, pattern)


@pytest.mark.parametrize("who", ["outsider", "operator"])
def test_to_anyone_else_the_owners_things_do_not_exist(visit, who):
    for method, pattern in requests("owner"):
        assert visit(who, method, pattern).status_code == 404, (method, pattern)
    for method, pattern in requests("public", "account", "operator"):
        assert not visit.private.search(visit(who, method, pattern).shown), (method, pattern)


def test_admin_is_for_operators_alone(visit):
    for method, pattern in requests("operator"):
        assert is_turned_away(visit("outsider", method, pattern)), (method, pattern)
    assert visit("operator", "GET", "admin/accounts/user/").status_code == 200


def test_a_method_that_is_not_listed_is_no_way_round(visit):
    for pattern, route in ROUTES.items():
        if route.access != "owner":
            continue
        for method in set(METHODS) - set(route.methods.split()):
            status = visit("outsider", method, pattern).status_code
            is_tus_greeting = (method, status) == ("OPTIONS", 204) and "uploads" in pattern
            assert status in (404, 405) or is_tus_greeting, (method, pattern)


def test_a_browser_changes_nothing_without_the_csrf_token(visit):
    for method, pattern in requests("public", "account", "owner", "operator"):
        if method not in ("GET", "HEAD"):
            who = "operator" if pattern.startswith("admin") else "owner"
            response = visit(who, method, pattern, enforce_csrf_checks=True)
            assert response.status_code == 403, (method, pattern)
            assert re.search("CSRF|form has expired", response.shown), (method, pattern)


def test_every_answer_carries_the_strict_policy_and_is_not_cached(visit):
    for method, pattern in requests("public", "account", "owner", "operator"):
        response = visit("operator" if pattern.startswith("admin") else "owner", method, pattern)
        policy = response["Content-Security-Policy"]
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(
            policy.split("; ")
        )
        assert not re.search(r"unsafe|\*|http", policy)
        assert response["X-Content-Type-Options"] == "nosniff"
        assert "no-store" in response["Cache-Control"]


@async_to_sync
async def opens(name, client=None, **origin):
    socket = dial(name, client, **origin)
    opened, _ = await socket.connect(PATIENCE_S)
    await socket.disconnect(timeout=PATIENCE_S)
    return opened


@pytest.mark.parametrize("pattern", SOCKETS)
def test_a_socket_opens_only_for_our_own_pages(owners_client, pattern):
    name = pattern.split("/")[2]
    assert opens(name, owners_client)
    assert not opens(name, owners_client, origin="http://127.0.0.1:8001")
    assert opens(name) == (SOCKETS[pattern] == "secret")
    assert not opens(f"{name}/more", owners_client)


def test_a_stream_is_shown_for_its_secret_and_never_for_a_log_in(
    owner, owners_client, django_user_model
):
    outsider = Client()
    outsider.force_login(django_user_model.objects.create_user("outsider"))

    @async_to_sync
    async def answer(client, is_known):
        secret = await sync_to_async(OutputLink.issue)(owner)
        async with connected("output", client) as socket:
            await socket.send_json_to({"type": "watch", "secret": secret if is_known else "guess"})
            return await heard(socket)

    for client in (owners_client, outsider, None):
        assert "refused" in answer(client, is_known=False)
    assert "watching" in answer(None, is_known=True)
