from typing import cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from aisafe_web.accounts.models import User
from aisafe_web.live import processes
from aisafe_web.live.models import OutputLink
from processing.pulse.live.rates import CALM_BPM
from processing.pulse.tool import FASTEST_BPM, SLOWEST_BPM


@login_required
def live(request: HttpRequest) -> HttpResponse:
    processes.warm_up()  # while the person reads the page and allows the camera
    context = {
        "has_link": OutputLink.objects.filter(owner=cast(User, request.user)).exists(),
        "rates": {"calm": CALM_BPM, "slowest": SLOWEST_BPM, "fastest": FASTEST_BPM},
        "transport": {"webrtc": settings.LIVE_WEBRTC, "iceServers": settings.LIVE_ICE_SERVERS},
    }
    return render(request, "live/page.html", context)


@api_view(["POST", "DELETE"])
def output_link(request: Request) -> Response:
    """Make the account's link, in place of any older one, or revoke it."""
    if request.method == "DELETE":
        OutputLink.objects.filter(owner=cast(User, request.user)).delete()
        return Response(status=204)
    # Browsers do not send a fragment, so the secret stays out of a proxy's log.
    page = request.build_absolute_uri(reverse("live_output"))
    return Response({"url": f"{page}#{OutputLink.issue(request.user)}"}, status=201)
