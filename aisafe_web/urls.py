from django.urls import include, path
from django.views.generic import TemplateView

from aisafe_web.jobs.health import healthz

urlpatterns = [
    path("", TemplateView.as_view(template_name="home.html"), name="home"),
    path("healthz", healthz, name="healthz"),
    path("accounts/", include("aisafe_web.accounts.urls")),
    path("", include("aisafe_web.live.urls")),
    path("api/", include("aisafe_web.api.urls")),
    path("", include("aisafe_web.jobs.urls")),
]
