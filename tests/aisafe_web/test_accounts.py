import re
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from aisafe_web.accounts import operator
from aisafe_web.accounts.models import Invitation, User
from aisafe_web.uploads import receiving
from processing.errors import BadInput

pytestmark = pytest.mark.usefixtures("site")
PASSWORD = "correct horse battery"


def sign_up(username, url="/accounts/signup/", password=PASSWORD):
    form = {"username": username, "password1": password, "password2": password}
    Client(SERVER_NAME="localhost").post(url, form)
    return User.objects.filter(username=username).exists()


def can_log_in(username, password):
    client = Client()
    client.post("/accounts/login/", {"login": username, "password": password})
    return client.get("/jobs/").status_code == 200


def token_works(token):
    return (
        Client().get("/api/jobs/", headers={"Authorization": f"Token {token}"}).status_code == 200
    )


def test_sign_up_closes_after_the_first_person(client):
    assert sign_up("first")
    assert not sign_up("second")
    assert b"aisafe invite" in client.get("/accounts/signup/").content


def test_the_first_visitor_is_sent_to_sign_up_and_keeps_their_destination():
    client = Client(SERVER_NAME="localhost")
    (*_, (first, _)) = client.get("/jobs/", follow=True).redirect_chain
    assert first == "/accounts/signup/?next=%2Fjobs%2F"
    assert sign_up("first")
    assert client.get("/jobs/", follow=True).request["PATH_INFO"] == "/accounts/login/"


@pytest.mark.parametrize(
    "afar",
    [
        {"REMOTE_ADDR": "192.0.2.7"},
        {"HTTP_X_FORWARDED_FOR": "192.0.2.7"},
        {"SERVER_NAME": "testserver"},
    ],
)
def test_the_first_account_cannot_be_taken_from_another_machine_or_through_a_proxy(afar):
    form = {"username": "passer-by", "password1": PASSWORD, "password2": PASSWORD}
    answer = Client(**{"SERVER_NAME": "localhost"} | afar).post("/accounts/signup/", form)
    assert b"aisafe invite" in answer.content
    assert sign_up("first")


def test_a_site_with_a_public_address_must_invite_its_first_person(settings):
    settings.PUBLIC_URL = "https://safe.invalid"
    assert not sign_up("passer-by")
    assert sign_up("first", operator.invite().removeprefix(settings.PUBLIC_URL))


def test_an_account_made_for_a_token_closes_sign_up_too():
    assert token_works(operator.issue_token("script"))
    assert not can_log_in("script", "")
    assert not sign_up("first")


def test_the_operator_can_open_sign_up(owner, settings):
    settings.OPEN_SIGNUP = True
    assert sign_up("second")


def test_an_invitation_works_once_and_survives_a_weak_password(owner):
    link = operator.invite()
    assert not sign_up("guest", link, password="password")
    assert sign_up("guest", link)
    assert not sign_up("friend", link)


def test_an_old_or_mistyped_invitation_is_refused(owner):
    link = operator.invite()
    assert not sign_up("guest", link[:-1])
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert not sign_up("guest", link)


def test_changing_the_password_retires_the_old_one(owners_client):
    new = "a wholly new phrase"
    form = {"oldpassword": PASSWORD, "password1": new, "password2": new}
    assert owners_client.get("/accounts/password/change/").status_code == 200
    assert owners_client.post("/accounts/password/change/", form).url == "/accounts/"
    assert can_log_in("owner", new)
    assert not can_log_in("owner", PASSWORD)


def test_a_reset_gives_a_working_password_and_logs_browsers_out(owners_client):
    assert can_log_in("owner", operator.reset_password("Owner"))
    assert owners_client.get("/jobs/").status_code == 302


def test_the_operator_is_told_of_a_bad_name():
    with pytest.raises(BadInput, match="no account called 'nobody'"):
        operator.reset_password("nobody")
    with pytest.raises(BadInput, match="cannot be a username"):
        operator.issue_token("two words")


def test_repeated_wrong_passwords_lock_log_in(owner):
    for _ in range(5):
        assert not can_log_in("owner", "a wrong guess")
    assert not can_log_in("owner", PASSWORD)


def test_a_token_is_shown_once_and_works_until_revoked(owners_client):
    shown = owners_client.post("/accounts/").content.decode()
    token = re.search(r'class="secret">(\w+)<', shown)[1]
    later = owners_client.get("/accounts/").content.decode()
    assert token_works(token)
    assert token not in later
    key = re.search(r'name="token" value="(\w+)"', later)[1]
    owners_client.post("/accounts/tokens/revoke/", {"token": key})
    assert not token_works(token)


def test_deleting_the_account_needs_the_password_and_removes_its_files(
    owner, owners_client, settings
):
    receiving.receive_whole(owner, "a.txt", 2, ContentFile(b"hi"))
    token = operator.issue_token("owner")
    owners_client.post("/accounts/delete/", {"password": "a wrong guess"})
    assert len(list(settings.MEDIA_ROOT.glob("uploads/*/*"))) == 1
    owners_client.post("/accounts/delete/", {"password": PASSWORD})
    assert not User.objects.exists()
    assert not token_works(token)
    assert list(settings.MEDIA_ROOT.glob("uploads/*")) == []
