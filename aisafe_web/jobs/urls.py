from django.urls import path

from aisafe_web.jobs import metrics, views

urlpatterns = [
    path("tools/<slug:name>/", views.tool_form, name="tool"),
    path("jobs/", views.job_list, name="jobs"),
    path("jobs/<uuid:id>/", views.job_page, name="job"),
    path("jobs/<uuid:id>/cancel/", views.cancel_job, name="cancel_job"),
    path("jobs/<uuid:id>/delete/", views.delete_job, name="delete_job"),
    path("metrics", metrics.metrics),
]
