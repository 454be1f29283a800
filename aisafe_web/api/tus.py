"""Resumable uploads: tus 1.0, with its creation and termination extensions."""

import base64
import uuid
from functools import partial
from typing import Any, cast

from django.db import transaction
from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import APIException, UnsupportedMediaType
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from aisafe_web import downloads, storage
from aisafe_web.accounts.models import User
from aisafe_web.api import schema
from aisafe_web.jobs.models import Kind
from aisafe_web.ownership import owned_or_404
from aisafe_web.uploads import receiving
from aisafe_web.uploads.models import Upload
from processing.errors import BadInput

VERSION = "1.0.0"
PART_TYPE = "application/offset+octet-stream"


def _header(name: str, kind: Any, description: str, **more: Any) -> OpenApiParameter:
    more.setdefault("required", True)
    return OpenApiParameter(name, kind, OpenApiParameter.HEADER, description=description, **more)


COUNT = {"type": "integer", "minimum": 0}
RESUMABLE = _header("Tus-Resumable", str, "The protocol's version.", enum=[VERSION])
OFFSET_NOW = _header("Upload-Offset", COUNT, "The bytes that have arrived.", response=[204])


class WrongVersion(APIException):
    status_code = 412
    default_detail = f"Send the header Tus-Resumable: {VERSION}."


class TusView(APIView):
    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        meant = request.headers.get("X-HTTP-Method-Override")  # for clients that cannot PATCH
        if request.method == "POST" and meant in ("PATCH", "DELETE"):
            request.method = meant
        return super().dispatch(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        if request.method != "OPTIONS":
            super().check_permissions(request)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Tus-Resumable"] = response["Tus-Version"] = VERSION
        return super().finalize_response(request, response, *args, **kwargs)

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        largest = str(receiving.largest_bytes())
        headers = {"Tus-Extension": "creation,termination", "Tus-Max-Size": largest}
        return Response(status=204, headers=headers)


class Uploads(TusView):
    @extend_schema(
        "createUpload",
        summary="Begin a resumable upload (tus 1.0)",
        parameters=[
            RESUMABLE,
            _header("Upload-Length", COUNT, "The whole file's size in bytes."),
            _header("Upload-Metadata", str, "`filename`, then its name in base64.", required=False),
        ],
        request=None,
        responses={
            201: inline_serializer(
                "Upload", {"id": serializers.UUIDField(), "url": serializers.URLField()}
            )
        },
    )
    def post(self, request: Request) -> Response:
        _check_version(request)
        size_bytes = _count(request, "Upload-Length")
        upload = receiving.begin(cast(User, request.user), _file_name(request), size_bytes)
        if size_bytes == 0:
            receiving.append(upload, 0, 0, ())
        address = request.build_absolute_uri(reverse("api-upload", args=[upload.id]))
        return Response({"id": upload.id, "url": address}, 201, headers={"Location": address})


class OneUpload(TusView):
    def head(self, request: Request, id: uuid.UUID) -> Response:
        upload = owned_or_404(Upload, request.user, id)
        headers = {
            "Upload-Offset": str(upload.received_bytes),
            "Upload-Length": str(upload.size_bytes),
            "Upload-Metadata": f"filename {base64.b64encode(upload.name.encode()).decode()}",
        }
        return Response(headers=headers)

    @extend_schema(
        "sendPart",
        summary="Send the next part, of up to 16 MiB",
        parameters=[RESUMABLE, _header("Upload-Offset", COUNT, "Where it starts."), OFFSET_NOW],
        request={PART_TYPE: OpenApiTypes.BINARY},
        responses={204: None},
    )
    def patch(self, request: Request, id: uuid.UUID) -> Response:
        upload = owned_or_404(Upload, request.user, id)
        _check_version(request)
        if request.content_type != PART_TYPE:
            raise UnsupportedMediaType(request.content_type)
        offset, size_bytes = _count(request, "Upload-Offset"), _count(request, "Content-Length")
        chunks = iter(partial(request.read, storage.CHUNK_BYTES), b"")
        receiving.append(upload, offset, size_bytes, chunks)
        return Response(status=204, headers={"Upload-Offset": str(upload.received_bytes)})

    @extend_schema("getUpload", summary="Download a finished upload", responses=schema.DOWNLOAD)
    def get(self, request: Request, id: uuid.UUID) -> HttpResponseBase:
        upload = owned_or_404(Upload, request.user, id)
        if not upload.key:
            raise receiving.Conflict("This upload is not finished.")
        return downloads.StoredFileResponse(request, upload.key, upload.name)

    @extend_schema("deleteUpload", summary="Delete an unused upload", responses={204: None})
    @transaction.atomic
    def delete(self, request: Request, id: uuid.UUID) -> Response:
        upload = owned_or_404(Upload, request.user, id)
        if upload.uses.filter(job__kind=Kind.RUN).exists():
            raise receiving.Conflict("A job uses this upload. Delete the job, and it goes too.")
        upload.delete()
        return Response(status=204)


def _check_version(request: Request) -> None:
    if request.headers.get("Tus-Resumable") != VERSION:
        raise WrongVersion


def _count(request: Request, header: str) -> int:
    value = request.headers.get(header, "")
    if not (value.isascii() and value.isdigit() and len(value) < 19):
        raise BadInput(f"The header {header} must be a number of bytes, not {value!r}.")
    return int(value)


def _file_name(request: Request) -> str:
    pairs = (
        p.strip().partition(" ") for p in request.headers.get("Upload-Metadata", "").split(",")
    )
    metadata = {key: value for key, _, value in pairs}
    try:
        name = base64.b64decode(metadata.get("filename", metadata.get("name", "")), validate=True)
    except ValueError:
        raise BadInput("The filename in Upload-Metadata must be in base64.") from None
    return name.decode(errors="replace")
