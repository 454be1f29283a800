from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from aisafe_web.api import docs, jobs, tus

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("docs/", docs.reference, name="api-docs"),
    path("uploads/", tus.Uploads.as_view(), name="api-uploads"),
    # No closing slash, so that the last segment of a tus address is the upload's id.
    path("uploads/<uuid:id>", tus.OneUpload.as_view(), name="api-upload"),
    path("uploads/<uuid:id>/", tus.OneUpload.as_view()),
    path("samples/", jobs.Samples.as_view(), name="api-samples"),
    path("inspections/", jobs.Inspections.as_view(), name="api-inspections"),
    path("jobs/", jobs.Jobs.as_view(), name="api-jobs"),
    path("jobs/<uuid:id>/", jobs.OneJob.as_view(), name="api-job"),
    path("jobs/<uuid:id>/cancel/", jobs.Cancel.as_view(), name="api-job-cancel"),
    path("jobs/<uuid:id>/archive.zip", jobs.Archive.as_view(), name="api-job-archive"),
    path(
        "jobs/<uuid:id>/files/<int:number>/<str:name>",
        jobs.ResultFile.as_view(),
        name="api-job-file",
    ),
]
