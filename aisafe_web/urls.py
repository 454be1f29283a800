from django.urls import include, path
from django.views import defaults
from django.views.generic import TemplateView

from aisafe_web.accounts import admin
from aisafe_web.api import errors
from aisafe_web.jobs.health import healthz

urlpatterns = [
    path("", TemplateView.as_view(template_name="home.html"), name="home"),
    path("healthz", healthz, name="healthz"),
    path("accounts/", include("aisafe_web.accounts.urls")),
    path("admin/", admin.site.urls),
    path("", include("aisafe_web.live.urls")),
    path("api/", include("aisafe_web.api.urls")),
    path("", include("aisafe_web.jobs.urls")),
]

handler400 = errors.page_or_json(defaults.bad_request, 400, "The request or its Host is not valid.")
handler404 = errors.page_or_json(defaults.page_not_found, 404, "There is no such route.")
handler500 = errors.page_or_json(defaults.server_error, 500, "Something went wrong on the server.")
