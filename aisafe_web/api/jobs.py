import uuid

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from aisafe_web import downloads
from aisafe_web.api.orders import Order
from aisafe_web.api.serializers import JobSerializer, JobSummarySerializer
from aisafe_web.jobs import lifecycle, submission
from aisafe_web.jobs.models import Job, Kind
from aisafe_web.ownership import owned_or_404


def _shown(request: Request, job: Job) -> Response:
    return Response(JobSerializer(job, context={"request": request}).data)


def _created(request: Request, job: Job) -> Response:
    response = _shown(request, job)
    response.status_code = 201
    response["Location"] = request.build_absolute_uri(reverse("api-job", args=[job.id]))
    return response


class Jobs(ListAPIView):
    serializer_class = JobSummarySerializer

    def get_queryset(self) -> QuerySet[Job]:
        jobs = Job.objects.filter(owner=self.request.user.pk, kind=Kind.RUN)
        return jobs.defer("report", "private_report").prefetch_related("inputs", "files")

    def post(self, request: Request) -> Response:
        order = Order(request)
        options = order.options()
        with order.uploads() as uploads:
            job = submission.submit_run(order.owner, order.tool, options, uploads)
        return _created(request, job)


class Inspections(APIView):
    def post(self, request: Request) -> Response:
        order = Order(request)
        options = order.options()
        with order.uploads() as uploads:
            job = submission.submit_inspection(order.owner, order.tool, uploads, options)
        return _created(request, job)


class Samples(APIView):
    def post(self, request: Request) -> Response:
        order = Order(request)
        return _created(request, submission.submit_sample(order.owner, order.tool))


class OneJob(APIView):
    def get(self, request: Request, id: uuid.UUID) -> Response:
        return _shown(request, owned_or_404(Job, request.user, id))

    def delete(self, request: Request, id: uuid.UUID) -> Response:
        lifecycle.delete(owned_or_404(Job, request.user, id))
        return Response(status=204)


class Cancel(APIView):
    def post(self, request: Request, id: uuid.UUID) -> Response:
        lifecycle.cancel(owned_or_404(Job, request.user, id))
        return _shown(request, owned_or_404(Job, request.user, id))


class ResultFile(APIView):
    def get(self, request: Request, id: uuid.UUID, number: int, name: str) -> HttpResponseBase:
        job = owned_or_404(Job, request.user, id)
        file = get_object_or_404(job.files, number=number, name=name)
        return downloads.StoredFileResponse(request, file.key, file.name)


class Archive(APIView):
    def get(self, request: Request, id: uuid.UUID) -> HttpResponseBase:
        job = owned_or_404(Job, request.user, id)
        if not (files := job.public_files):
            raise Http404("This job has no files.")
        return downloads.archive_response(f"{job.tool}.zip", [(f.name, f.key) for f in files])
