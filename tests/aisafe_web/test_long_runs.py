"""What a long run can declare: secret options, interim figures and checkpoints."""

import pytest

from aisafe_web.jobs import lifecycle, secret_options
from aisafe_web.jobs.attempt import Attempt
from aisafe_web.jobs.checkpoints import Checkpoint
from aisafe_web.jobs.models import Job
from processing.errors import UserError
from processing.tools import CHECKPOINT
from tests.aisafe_web.in_process import carry_out, claim, queued_job
from tests.aisafe_web.toy import digest

KEY = "open sesame 4711"


def crash_thrice(job):
    for _ in range(2):
        lifecycle.retry(job)
        job = claim()
    lifecycle.retry(job)


def test_a_secret_reaches_the_tool_and_no_row_page_or_answer(owner, owners_client):
    job = queued_job(owner, key=KEY, times=2)
    assert KEY not in str(list(Job.objects.values()))
    pages = (f"/api/jobs/{job.id}/", "/api/jobs/", f"/jobs/{job.id}/", f"/tools/toy/?from={job.id}")
    shown = [owners_client.get(url).content.decode() for url in pages]
    assert not any(KEY in page or job.sealed_options in page for page in shown)
    assert 'type="password"' in shown[-1]
    carry_out(claim())
    job.refresh_from_db()
    assert (job.options, job.report["key_digest"]) == ({"times": 2}, digest(KEY))


def test_a_secret_opens_only_for_its_job_and_under_the_servers_key(owner, settings):
    job, other = queued_job(owner, key=KEY), queued_job(owner)
    other.sealed_options = job.sealed_options
    with pytest.raises(UserError):
        secret_options.all_options(other)
    settings.SECRET_KEY = "another"
    with pytest.raises(UserError, match="AISAFE_SECRET_KEY"):
        secret_options.all_options(job)


@pytest.mark.parametrize(
    "finish",
    [carry_out, lifecycle.cancel, crash_thrice, lambda job: lifecycle.end(job, error="No.")],
)
def test_the_secret_the_checkpoint_and_the_figures_go_however_the_job_ends(
    owner, settings, tmp_path, finish
):
    queued_job(owner, key=KEY)
    checkpoint = Checkpoint(job := claim(), tmp_path)
    for epoch in ("epoch 1", "epoch 22"):
        (tmp_path / CHECKPOINT).write_text(epoch)
        checkpoint.store_if_new()
    lifecycle.note_progress(job, 0.5, "Halfway", {"epoch": 22}, None)

    def checkpoints():
        texts = [path.read_text() for path in settings.MEDIA_ROOT.glob("jobs/*/*")]
        return [text for text in texts if text.startswith("epoch")]

    assert checkpoints() == ["epoch 22"]
    finish(job)
    job.refresh_from_db()
    assert (job.is_active, job.sealed_options, job.interim, checkpoints()) == (False, "", {}, [])


def test_a_stale_attempt_cannot_replace_the_checkpoint(owner, tmp_path):
    queued_job(owner)
    lifecycle.retry(stale := claim())
    for job, text in ((claim(), "current"), (stale, "stale")):
        (tmp_path / CHECKPOINT).write_text(text)
        Checkpoint(job, tmp_path).store_if_new()
    Attempt(Job.objects.get(), tmp_path / "next", None).order()
    assert (tmp_path / "next" / "out" / CHECKPOINT).read_text() == "current"


def test_a_running_jobs_page_has_the_tools_own_parts(owner, owners_client, settings, tmp_path):
    (parts := tmp_path / "tools" / "toy").mkdir(parents=True)
    (parts / "running.html").write_text("Epoch {{ job.interim.epoch }}")
    for name in ("running.js", "style.css"):
        (parts / name).touch()
    (engine,) = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}]
    settings.STATICFILES_DIRS = [*settings.STATICFILES_DIRS, tmp_path]
    queued_job(owner)
    lifecycle.note_progress(job := claim(), 0.5, "Halfway", {"epoch": 3}, None)
    page = owners_client.get(job.get_absolute_url()).content.decode()
    assert "Epoch 3" in page
    assert "tools/toy/style.css" in page
    assert page.index("tools/toy/running.js") < page.index("js/progress.js")
