from django.urls import path
from django.views.generic import TemplateView

from aisafe_web.live import views

urlpatterns = [
    path("live/", views.live, name="live"),
    path(
        "live/output/", TemplateView.as_view(template_name="live/output.html"), name="live_output"
    ),
    path("api/live/link/", views.output_link),
]
