"""What an operator can do to an account, and what they cannot."""

import re

import pytest
from django.test import Client

from aisafe_web import quota
from aisafe_web.accounts import operator
from aisafe_web.accounts.models import User
from tests.aisafe_web.in_process import finished_job, queued_job, text
from tests.aisafe_web.test_accounts import PASSWORD, can_log_in, sign_up, token_works


@pytest.fixture
def boss(site):
    client = Client()
    client.force_login(User.objects.create_user("boss", password=PASSWORD))
    operator.set_operator("boss")
    return client


def change(boss, user, **fields):
    return boss.post(f"/admin/accounts/user/{user.pk}/change/", {"is_active": "on"} | fields)


def test_the_command_line_makes_and_unmakes_an_operator(boss):
    assert b"Manage accounts" in boss.get("/accounts/").content
    assert boss.get("/admin/").status_code == 200
    operator.set_operator("boss", False)
    assert boss.get("/admin/", follow=True).status_code == 403


def test_an_accounts_own_quota_binds_that_account_alone(boss, owner, owners_client):
    change(boss, owner, storage_gib=2**-20, queued_jobs=1)
    queued_job(owner)
    with pytest.raises(quota.TooManyJobs, match="jobs waiting"):
        queued_job(owner)
    with pytest.raises(quota.TooLarge, match="can store 1 KiB"):
        text(owner, content=bytes(1024))
    assert b"4 bytes of 1 KiB" in owners_client.get("/accounts/").content
    assert b"4 bytes of 1 KiB" in boss.get("/admin/accounts/user/").content
    assert text(User.objects.get(username="boss"), content=bytes(1024)).key


def test_a_quota_can_be_above_the_servers_and_can_be_taken_back(boss, owner, settings):
    settings.MAX_STORED_BYTES = 1
    change(boss, owner, storage_gib=1)
    assert text(owner).key
    change(boss, owner, storage_gib="")
    with pytest.raises(quota.TooLarge, match="AISAFE_MAX_STORED_BYTES"):
        text(owner)


def test_switching_an_account_off_ends_its_sessions_and_tokens(boss, owner, owners_client):
    token = operator.issue_token("owner")
    change(boss, owner, is_active="")
    assert owners_client.get("/jobs/").status_code == 302
    assert not token_works(token)
    assert not can_log_in("owner", PASSWORD)


def test_deleting_an_account_removes_its_files(boss, owner, settings):
    job = finished_job(owner)
    page = f"/admin/accounts/user/{owner.pk}/delete/"
    assert str(job.id) not in boss.get(page).content.decode()
    boss.post(page, {"post": "yes"})
    assert not User.objects.filter(username="owner").exists()
    assert list(settings.MEDIA_ROOT.glob("*/*/*")) == []


def test_an_invitation_made_here_works_once(boss):
    shown = boss.post("/admin/accounts/invitation/add/").content.decode()
    link = re.search(r"<code>(.*?)</code>", shown)[1]
    assert sign_up("guest", link)
    assert not sign_up("friend", link)


def test_an_operator_cannot_become_someone_else(boss, owner):
    change(boss, owner, username="renamed", password="known", is_staff="on", is_superuser="on")
    after = User.objects.get(pk=owner.pk)
    assert (after.username, after.password, after.is_staff) == ("owner", owner.password, False)
    page = boss.get(f"/admin/accounts/user/{owner.pk}/change/").content.decode()
    assert owner.password.rpartition("$")[2] not in page
    assert boss.get("/admin/knox/authtoken/add/").status_code == 404
    assert boss.get("/admin/accounts/user/add/").status_code == 403


@pytest.mark.parametrize("lookup", ["jobs__private_report__icontains", "password__startswith"])
def test_a_filter_cannot_spell_out_what_is_hidden(boss, lookup):
    assert boss.get("/admin/accounts/user/", {lookup: "a"}).status_code == 400


def test_admin_has_no_log_in_of_its_own_and_so_shares_the_lockout(boss):
    guesser = Client()
    guesser.post("/admin/login/", {"username": "boss", "password": PASSWORD})
    assert guesser.get("/admin/", follow=True).request["PATH_INFO"] == "/accounts/login/"
    for port in range(5):
        form = {"login": "Boss", "password": "a wrong guess"}
        elsewhere = {"HTTP_HOST": f"localhost:{8000 + port}", "REMOTE_ADDR": f"127.0.0.{2 + port}"}
        guesser.post("/accounts/login/?next=/admin/", form, **elsewhere)
    assert not can_log_in("boss", PASSWORD)
