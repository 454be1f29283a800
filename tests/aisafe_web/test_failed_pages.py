"""What a job's page says and offers when not all went well."""

import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from aisafe_web.jobs import child, lifecycle
from aisafe_web.jobs.models import Worker
from aisafe_web.jobs.wording import for_the_form
from processing.errors import BadFile, BadInput
from tests.aisafe_web.in_process import claim, finished_job, queued_job


def page_after(error, owner, client):
    queued_job(owner)
    failure = child.explain(error)
    lifecycle.end(job := claim(), error=failure.message, remedy=failure.remedy)
    return client.get(job.get_absolute_url()).content.decode()


@pytest.mark.parametrize(
    ("error", "offers"),
    [
        (BadFile("It is empty."), set()),
        (BadInput("Too loud."), {"Run again with other settings"}),
        (KeyError(), {"Try again"}),
    ],
)
def test_a_failure_offers_only_what_could_help(owner, owners_client, error, offers):
    page = page_after(error, owner, owners_client)
    assert {
        words for words in ("Run again with other settings", "Try again") if words in page
    } == offers
    assert "Use another file" in page


def test_a_page_names_the_field_where_the_command_names_the_flag(owner, owners_client):
    page = page_after(BadInput("Give fewer (--times), or --act wait."), owner, owners_client)
    assert "Give fewer (“Times”), or “Act”: wait." in page
    assert for_the_form("--key is short; a--times and --other stay.", "toy") == (
        "“Passphrase” is short; a--times and --other stay."
    )


def test_a_batch_that_was_delivered_in_part_says_so(owner, owners_client):
    job = finished_job(owner, act="leak_in_part")
    page = owners_client.get(job.get_absolute_url()).content.decode()
    assert "Some files are not protected" in page
    assert job.public_files[0].url in page
    assert "Delivered in part" in owners_client.get("/jobs/").content.decode()


def test_with_no_worker_the_form_and_the_job_say_how_to_start_one(owner, owners_client):
    addresses = ("/tools/toy/", queued_job(owner).get_absolute_url())
    assert all(b"aisafe worker" in owners_client.get(each).content for each in addresses)
    Worker.objects.create(id=uuid.uuid4(), heartbeat_at=timezone.now() + timedelta(hours=1))
    assert not any(b"aisafe worker" in owners_client.get(each).content for each in addresses)
