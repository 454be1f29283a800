"""The OpenAPI schema: what drf-spectacular cannot read off the views."""

from typing import Any

from drf_spectacular.extensions import OpenApiViewExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import (
    OpenApiResponse,
    extend_schema,
    extend_schema_view,
    inline_serializer,
)
from rest_framework import serializers

from aisafe_web.api import tool_schemas

ERROR = {
    "type": "object",
    "properties": {"error": {"type": "string", "description": "One line that names the cause."}},
    "required": ["error"],
    "additionalProperties": False,
}
DOWNLOAD = {
    (200, "*/*"): OpenApiResponse(OpenApiTypes.BINARY, "The file."),
    (206, "*/*"): OpenApiResponse(OpenApiTypes.BINARY, "The part that `Range` asked for."),
}


def order_body(name: str) -> dict[str, Any]:
    kinds = ("application/json", "multipart/form-data")
    return dict.fromkeys(kinds, tool_schemas.reference(name))


def complete(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Add each tool's fields, and the refusal that any route can give."""
    result["components"]["schemas"] |= tool_schemas.components() | {"Error": ERROR}
    upload = result["paths"]["/api/uploads/{id}"]
    offset = {
        "description": "How far it is.",
        "headers": upload["patch"]["responses"]["204"]["headers"],
    }
    named = {"operationId": "getOffset", "summary": "Ask where to resume"}
    upload["head"] = upload["get"] | named | {"responses": {"200": offset}}  # it lists no HEAD
    content = {"application/json": {"schema": tool_schemas.reference("Error")}}
    for path in result["paths"].values():
        for method, operation in path.items():
            body = {} if method == "head" else {"content": content}
            operation["responses"]["default"] = {"description": "A refusal or a fault.", **body}
            if method == "post" and "requestBody" in operation:
                operation["requestBody"]["required"] = True
    return result


def without_aliases(endpoints: list[Any]) -> list[Any]:
    """List a route once, though it also answers with a closing slash."""
    paths = {path for path, *_ in endpoints}
    return [one for one in endpoints if not (one[0].endswith("/") and one[0][:-1] in paths)]


class OutputLink(OpenApiViewExtension):
    target_class = "aisafe_web.live.views.output_link"

    def view_replacement(self) -> Any:
        link = inline_serializer("OutputLink", {"url": serializers.URLField()})

        @extend_schema_view(
            post=extend_schema(
                "makeOutputLink",
                summary="Make the link to your live stream",
                request=None,
                responses={201: link},
            ),
            delete=extend_schema("revokeOutputLink", summary="Revoke it", responses={204: None}),
        )
        class Described(self.target):  # type: ignore[name-defined]
            pass

        return Described
