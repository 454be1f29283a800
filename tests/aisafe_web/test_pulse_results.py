"""The pulse guard's result page in the states that a generated clip does not reach."""

import pytest

from aisafe_web.jobs import lifecycle
from aisafe_web.jobs.models import Job
from tests.aisafe_web.in_process import finished_job

THUMBNAIL = "data:image/jpeg;base64,AAAA"


def reading(bpm):
    return {
        "bpm": bpm,
        "confidence": 0.5,
        "methods": {"GREEN": bpm},
        "spectrum": {"bpm": [60, 70], "power": [1, 0.5]},
        "waveform": {"start_s": 0, "rate_hz": 15, "values": [0, 1]},
    }


@pytest.fixture
def pulse_job(owner):
    def make(after, before, **options):
        face = {"face": 2, "first_s": 0, "last_s": 75, "lost_s": [[3, 5], [61, 64]], "kept": None}
        face |= {"verdict": "unverified", "reason": "A <reason>.", "after": after}
        video = {"width": 64, "height": 48, "duration_s": 75, "bytes_before": 9, "bytes_after": 8}
        report = {"summary": "Done.", "mode": "remove", "video": video, "faces": [face]}
        job = finished_job(owner, **options)
        Job.objects.update(
            tool="pulse-edit",
            report=report | {"false_alarm_rate": None, "notes": []},
            private_report={"before": before, "thumbnails": {"2": THUMBNAIL}},
        )
        return job

    return make


def test_the_true_rate_and_the_face_leave_the_page_with_the_original(pulse_job, owners_client):
    job = pulse_job(reading(None), [{"face": 1, **reading(99)}, {"face": 2, **reading(53.2)}])
    fresh = owners_client.get(job.get_absolute_url()).text
    lifecycle.expire(job)
    expired = owners_client.get(job.get_absolute_url()).text
    for private in ("53 <small>beats", THUMBNAIL, 'data-side="before"'):
        assert private in fresh
        assert private not in expired
    for public in ("No readable pulse", "0:03–0:05, 1:01–1:04", "A &lt;reason&gt;.", "Download"):
        assert public in fresh
        assert public in expired
    assert "The true rate was deleted" in expired


def test_an_unchecked_job_shows_its_video_and_no_reading(pulse_job, owners_client):
    shown = owners_client.get(pulse_job(None, []).get_absolute_url()).text
    assert 'data-side="after"' in shown
    assert "<pulse-reading" not in shown


def test_a_leaking_job_shows_its_evidence_and_offers_no_video(pulse_job, owners_client):
    job = pulse_job(reading(53), [{"face": 2, **reading(53)}], act="leak")
    shown = owners_client.get(job.get_absolute_url()).text
    assert "Not protected" in shown
    assert shown.count("<pulse-reading") == 2
    assert "Download" not in shown
    assert "<video" not in shown
    assert "not your pulse" not in shown
