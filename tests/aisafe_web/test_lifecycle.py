"""Claims, recovery and expiry, with the rows' times set by hand."""

import io
import logging
from datetime import timedelta

import pytest
from django.http import QueryDict
from django.utils import timezone

from aisafe_web import outages, storage
from aisafe_web.jobs import (
    delivery,
    housekeeping,
    lanes,
    lifecycle,
    pairing,
    presentation,
    submission,
)
from aisafe_web.jobs.models import Job, JobFile, Site, Tally
from aisafe_web.jobs.pace import Pace
from aisafe_web.uploads import receiving
from aisafe_web.uploads.models import Upload
from processing.errors import BadInput
from processing.tools import Result, ResultFile
from tests.aisafe_web.in_process import carry_out, claim, finished_job, queued_job, text
from tests.aisafe_web.toy import TOY


def ago(**span):
    return timezone.now() - timedelta(**span)


@pytest.fixture
def stored(settings):
    return lambda: sorted(path.read_text() for path in settings.MEDIA_ROOT.glob("*/*/*"))


def test_someone_with_nothing_running_goes_first(owner, django_user_model):
    first, second = queued_job(owner), queued_job(owner)
    others = queued_job(django_user_model.objects.create_user("other"))
    assert [claim(), claim(), claim(), claim()] == [first, others, second, None]


def test_a_silent_workers_job_is_retried_and_its_late_result_ignored(owner, stored):
    queued_job(owner)
    abandoned = claim()
    housekeeping.recover()
    assert claim() is None
    Job.objects.update(heartbeat_at=ago(minutes=1))
    housekeeping.recover()
    carry_out(claim())
    carry_out(abandoned)
    job = Job.objects.get()
    assert (job.state, job.attempts, job.files.count()) == ("done", 2, 2)
    assert stored() == ["HI", "dear diary", "hi"]


def test_a_lost_queue_is_refilled_once(owner):
    queued_job(owner)
    lanes.CPU.huey.flush()
    housekeeping.recover()
    housekeeping.recover()
    assert lanes.CPU.huey.pending_count() == 1


def test_a_result_that_arrives_after_a_cancel_is_dropped(owner, stored):
    queued_job(owner)
    lifecycle.cancel(running := claim())
    carry_out(running)
    assert Job.objects.get().state == "cancelled"
    assert stored() == ["hi"]


def test_an_outcome_that_is_sent_twice_keeps_its_files(owner, stored):
    def twice_if_it_is_the_end(step):
        return step() if (answer := step()) is True else answer

    queued_job(owner)
    carry_out(claim(), twice_if_it_is_the_end)
    assert stored() == ["HI", "dear diary", "hi"]
    assert Tally.objects.get().count == 1


def test_a_form_offers_the_newest_results_and_the_one_it_came_from_in_two_queries(
    owner, monkeypatch, django_assert_num_queries
):
    monkeypatch.setattr(presentation, "MOST_OFFERED", 2)
    oldest, _, newer, newest = (finished_job(owner) for _ in range(4))
    JobFile.objects.filter(private=False).update(reusable_as="signature")
    saved = presentation.form_fields(TOY, oldest, owner, QueryDict())["inputs"]["signature"].saved
    with django_assert_num_queries(2):
        offered = [(job, job.subject) for job in saved]
    assert offered == [(job, "a.txt") for job in (newest, newer, oldest)]


def test_a_reusable_file_is_a_download_only_if_it_is_shareable(owner, tmp_path):
    files = []
    for name, shareable in (("model", True), ("generator", False)):
        (tmp_path / name).touch()
        files.append(ResultFile(tmp_path / name, reusable_as=name, shareable=shareable))
    queued_job(owner)
    delivery.deliver(job := claim(), Result("Made.", {}, tuple(files)))
    assert ([file.name for file in job.public_files], len(job.reusable_files)) == (["model"], 2)


def test_another_databases_files_are_never_swept(owner, stored):
    pairing.establish()
    text(owner)
    Upload.objects.all()._raw_delete("default")
    Site.objects.all().delete()
    for step in (pairing.establish, housekeeping.sweep):
        with pytest.raises(BadInput, match="another database"):
            step()
    assert stored() == ["hi"]


def test_an_error_is_logged_by_its_route_and_not_by_its_path(owner, owners_client, monkeypatch):
    def lost(key):
        raise outages.StorageUnreachable

    url = finished_job(owner, text(owner, "biopsy.txt")).public_files[0].url
    monkeypatch.setattr(storage, "open_stream", lost)
    (handler,) = (each for each in logging.getLogger().handlers if each.name == "stderr")
    monkeypatch.setattr(handler, "stream", log := io.StringIO())
    assert owners_client.get(url).status_code == 503
    assert "/files/<int:number>/" in log.getvalue()
    assert "biopsy" not in log.getvalue()


def test_time_left_follows_the_pace_and_starts_anew_on_a_second_pass():
    pace = Pace()
    reports = [(0, 100), (0.25, 110), (0.5, 120), (0.25, 200), (0.5, 205)]
    assert [pace.remaining_s(*report) for report in reports] == [None, 30, 20, None, 10]


def test_all_that_is_private_goes_after_a_day_and_the_result_stays(owner, owners_client, stored):
    job = finished_job(owner, text(owner, content=b"quiet words"))
    shown = owners_client.get(f"/api/jobs/{job.id}/").json()
    Job.objects.update(ended_at=ago(hours=23))
    Upload.objects.update(touched_at=ago(days=3))
    housekeeping.sweep()
    assert stored() == ["QUIET WORDS", "dear diary", "quiet words"]
    assert b"quiet words" in owners_client.get(f"/jobs/{job.id}/").content

    Job.objects.update(ended_at=ago(hours=25))
    housekeeping.sweep()
    assert stored() == ["QUIET WORDS"]
    for url in (f"/api/jobs/{job.id}/", f"/jobs/{job.id}/"):
        assert b"quiet words" not in owners_client.get(url).content
    for gone in (shown["inputs"][0], shown["private_files"][0]):
        assert owners_client.get(gone["url"]).status_code == 404
    assert owners_client.get(shown["files"][0]["url"]).getvalue() == b"QUIET WORDS"
    assert b"choose the file again" in owners_client.get(f"/tools/toy/?from={job.id}").content


def test_a_shared_original_and_its_inspection_go_with_the_last_job(owner, owners_client, stored):
    upload = text(owner)
    submission.submit_inspection(owner, TOY, {"texts": [upload]})
    first, second = finished_job(owner, upload), finished_job(owner, upload, times=2)
    assert owners_client.delete(first.inputs.get().url).status_code == 409
    lifecycle.delete(first)
    assert stored() == ["HIHI", "dear diary", "hi"]
    lifecycle.delete(second)
    assert stored() == []
    assert not Job.objects.exists()


def test_abandoned_uploads_and_files_without_a_row_are_swept(owner, settings, stored):
    receiving.append(receiving.begin(owner, "a.txt", 9), 0, 4, [b"half"])
    text(owner, content=b"never used")
    queued_job(owner, text(owner, content=b"waiting"))
    Upload.objects.update(touched_at=ago(hours=25))
    text(owner, content=b"fresh")
    for orphan in (settings.MEDIA_ROOT / "jobs" / "gone", settings.SCRATCH_FOLDER / "gone"):
        orphan.mkdir(parents=True)
        (orphan / "file").write_text("orphan")
    housekeeping.sweep()
    housekeeping.recover()
    assert stored() == ["fresh", "waiting"]
    assert list(settings.SCRATCH_FOLDER.iterdir()) == []
