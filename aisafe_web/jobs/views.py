"""The pages. A form is sent by its script to the API, so there is one way to start a job."""

import uuid

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from aisafe_web.jobs import lifecycle, presentation, wording
from aisafe_web.jobs.models import Job, Kind, Worker
from aisafe_web.ownership import owned_or_404
from processing.registry import TOOLS

JOBS_A_PAGE = 25


@login_required
@require_safe
def tool_form(request: HttpRequest, name: str) -> HttpResponse:
    """Show a tool's form. `?from=JOB` fills it with that job's files and settings."""
    earlier = (
        owned_or_404(Job, request.user, request.GET["from"]) if "from" in request.GET else None
    )
    if name not in TOOLS:
        raise Http404
    tool = TOOLS[name]
    context = {"tool": tool, "earlier": earlier, "has_sample": bool(tool.sample)}
    context["worker_alive"] = Worker.alive().exists()
    context |= presentation.form_fields(tool, earlier, request.user, request.GET)
    context |= presentation.overrides(name, "form")
    return render(request, "jobs/form.html", context)


@login_required
@require_safe
def job_list(request: HttpRequest) -> HttpResponse:
    jobs = Job.objects.filter(owner=request.user.pk, kind=Kind.RUN)
    light = jobs.defer("report", "private_report", "interim").prefetch_related("inputs")
    page = Paginator(light, JOBS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "jobs/list.html", {"page": page})


@login_required
@require_safe
def job_page(request: HttpRequest, id: uuid.UUID) -> HttpResponse:
    job = owned_or_404(Job, request.user, id)
    if job.kind != Kind.RUN:
        raise Http404
    if job.is_active:
        context = {"job": job, "worker_alive": Worker.alive().exists()}
        context |= presentation.overrides(job.tool, "running")
        return render(request, "jobs/progress.html", context)
    context = {"job": job, "report": job.full_report, "tool": TOOLS.get(job.tool)}
    context["error"] = wording.for_the_form(job.error, job.tool)
    return render(request, "jobs/result.html", context | presentation.overrides(job.tool, "result"))


@login_required
@require_POST
def cancel_job(request: HttpRequest, id: uuid.UUID) -> HttpResponse:
    job = owned_or_404(Job, request.user, id)
    lifecycle.cancel(job)
    return redirect(job)


@login_required
@require_POST
def delete_job(request: HttpRequest, id: uuid.UUID) -> HttpResponse:
    lifecycle.delete(owned_or_404(Job, request.user, id))
    messages.success(request, "The job and its files are deleted.")
    return redirect("jobs")
