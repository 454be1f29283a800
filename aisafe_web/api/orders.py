"""Read a request for work, as JSON or as a form, by the tool's declaration."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from rest_framework.request import Request

from aisafe_web import storage
from aisafe_web.accounts.models import User
from aisafe_web.api.serializers import options_serializer
from aisafe_web.jobs import submission
from aisafe_web.jobs.models import Job
from aisafe_web.ownership import owned_or_404
from aisafe_web.uploads import receiving
from aisafe_web.uploads.models import Upload
from processing.errors import BadInput

MAIN_INPUT_NAMES = ("file", "upload")  # the first input answers to these as well as to its own
EARLIER_JOB = "job:"  # before a job's id, it gives that job's result as an input


class Order:
    def __init__(self, request: Request) -> None:
        if not isinstance(request.data, dict):
            raise BadInput("The request must be a JSON object or a form.")
        self.owner = cast(User, request.user)
        self.tool = submission.tool_named(request.data.get("tool"))
        self._data = request.data
        self._fields = {item.name: [item.name] for item in self.tool.inputs}
        self._fields[self.tool.inputs[0].name] += MAIN_INPUT_NAMES

    def options(self) -> dict[str, Any]:
        """Return the options that were given, typed. Unknown ones are left for `Tool.parse`."""
        taken = {"tool", "csrfmiddlewaretoken"}.union(*self._fields.values())
        lists = {option.name for option in self.tool.options if option.many}
        given = {
            name: self._all(name) if name in lists else self._data[name]
            for name in self._data
            if name not in taken and self._data[name] not in (None, "")
        }
        serializer = options_serializer(self.tool)(data=given)
        serializer.is_valid(raise_exception=True)
        return given | serializer.validated_data

    @contextmanager
    def uploads(self) -> Iterator[submission.Uploads]:
        """Find each input's uploads. Files in the request are stored, unless the block fails."""
        fresh: list[Upload] = []

        def resolve(input_name: str, given: Any) -> Upload:
            if isinstance(given, str) and given.startswith(EARLIER_JOB):
                fresh.append(self._copy_of_result(given.removeprefix(EARLIER_JOB), input_name))
                return fresh[-1]
            if not isinstance(given, UploadedFile):
                return owned_or_404(Upload, self.owner, given)
            name, size_bytes = given.name or "", given.size or 0
            fresh.append(receiving.receive_whole(self.owner, name, size_bytes, given))
            return fresh[-1]

        try:
            yield {
                name: [resolve(name, given) for field in fields for given in self._all(field)]
                for name, fields in self._fields.items()
            }
        except Exception:
            for upload in fresh:
                upload.delete()
            raise

    def _copy_of_result(self, job_id: str, input_name: str) -> Upload:
        """A copy, so that deleting either job leaves the other whole."""
        job = owned_or_404(Job, self.owner, job_id)
        if not (file := job.files.filter(reusable_as=input_name).first()):
            raise BadInput(f"The job {job.id} made nothing that can serve as {input_name}.")
        content = storage.Streamed(storage.read(file.key))
        return receiving.receive_whole(self.owner, file.name, file.size_bytes, content)

    def _all(self, field: str) -> list[Any]:
        given: list[Any]
        if isinstance(self._data, QueryDict):
            given = self._data.getlist(field)
        else:
            given = value if isinstance(value := self._data.get(field), list) else [value]
        return [item for item in given if item not in (None, "")]
