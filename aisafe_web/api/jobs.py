import uuid
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from aisafe_web import downloads
from aisafe_web.api import schema, throttling
from aisafe_web.api.orders import Order
from aisafe_web.api.serializers import JobFilter, JobSerializer, JobSummarySerializer, JobWait
from aisafe_web.jobs import lifecycle, submission, waiting
from aisafe_web.jobs.models import Job, Kind
from aisafe_web.ownership import owned_or_404


def _shown(request: Request, job: Job) -> Response:
    return Response(JobSerializer(job, context={"request": request}).data)


def _created(request: Request, job: Job) -> Response:
    response = _shown(request, job)
    response.status_code = 201
    response["Location"] = request.build_absolute_uri(reverse("api-job", args=[job.id]))
    return response


def _ordering(name: str, summary: str, body: str) -> Any:
    return extend_schema(
        name,
        summary=summary,
        tags=["jobs"],
        request=schema.order_body(body),
        responses={201: JobSerializer},
    )


class OrderView(APIView):
    throttle_classes = [throttling.Requests, throttling.Orders]


@extend_schema_view(
    get=extend_schema("listJobs", summary="List your jobs, newest first", parameters=[JobFilter])
)
class Jobs(OrderView, ListAPIView):
    queryset = Job.objects.filter(kind=Kind.RUN).defer("report", "private_report", "interim")
    serializer_class = JobSummarySerializer

    def get_queryset(self) -> QuerySet[Job]:
        wanted = JobFilter(data=self.request.query_params)
        wanted.is_valid(raise_exception=True)
        jobs = super().get_queryset().filter(owner=self.request.user.pk, **wanted.validated_data)
        return jobs.prefetch_related("inputs", "files")

    @_ordering("startJob", "Start a job", "JobOrder")
    def post(self, request: Request) -> Response:
        order = Order(request)
        options = order.options()
        with order.uploads() as uploads:
            job = submission.submit_run(order.owner, order.tool, options, uploads)
        return _created(request, job)


class Inspections(OrderView):
    @_ordering("startInspection", "Find the faces or columns to choose from", "InspectionOrder")
    def post(self, request: Request) -> Response:
        order = Order(request)
        options = order.options()
        with order.uploads() as uploads:
            job = submission.submit_inspection(order.owner, order.tool, uploads, options)
        return _created(request, job)


class Samples(OrderView):
    @_ordering("startSample", "Generate an input to try a tool on", "SampleOrder")
    def post(self, request: Request) -> Response:
        order = Order(request)
        return _created(request, submission.submit_sample(order.owner, order.tool))


class OneJob(APIView):
    @extend_schema("getJob", summary="Get a job", parameters=[JobWait], responses=JobSerializer)
    def get(self, request: Request, id: uuid.UUID) -> Response:
        asked = JobWait(data=request.query_params)
        asked.is_valid(raise_exception=True)
        if seconds := asked.validated_data.get("wait"):
            waiting.wait_for_end(owned_or_404(Job, request.user, id), seconds)
        return _shown(request, owned_or_404(Job, request.user, id))

    @extend_schema("deleteJob", summary="Stop a job and remove its files", responses={204: None})
    def delete(self, request: Request, id: uuid.UUID) -> Response:
        lifecycle.delete(owned_or_404(Job, request.user, id))
        return Response(status=204)


class Cancel(APIView):
    @extend_schema("cancelJob", summary="Stop a job", request=None, responses=JobSerializer)
    def post(self, request: Request, id: uuid.UUID) -> Response:
        lifecycle.cancel(owned_or_404(Job, request.user, id))
        return _shown(request, owned_or_404(Job, request.user, id))


class ResultFile(APIView):
    @extend_schema("getFile", summary="Download one file", responses=schema.DOWNLOAD)
    def get(self, request: Request, id: uuid.UUID, number: int, name: str) -> HttpResponseBase:
        job = owned_or_404(Job, request.user, id)
        file = job.files.filter(number=number).first()
        if file is None or file.name != name:
            raise Http404("This job has no such file.")
        return downloads.StoredFileResponse(request, file.key, file.name)


class Archive(APIView):
    @extend_schema(
        "getArchive", summary="Download all results", responses={(200, "application/zip"): bytes}
    )
    def get(self, request: Request, id: uuid.UUID) -> HttpResponseBase:
        job = owned_or_404(Job, request.user, id)
        if not (files := job.public_files):
            raise Http404("This job has no files.")
        return downloads.archive_response(f"{job.tool}.zip", [(f.name, f.key) for f in files])
