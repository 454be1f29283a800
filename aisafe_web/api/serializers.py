from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from aisafe_web.jobs import submission, waiting
from aisafe_web.jobs.models import Job, JobFile, JobInput, State
from processing.tools import Option, Tool, Verdict


def options_serializer(tool: Tool[Any]) -> type[serializers.Serializer]:
    """Give options their types. Bounds are left to `Tool.parse`, whose words the CLI uses too."""
    fields = {option.name: _field(option) for option in submission.web_options(tool)}
    return type(tool.options_class.__name__, (serializers.Serializer,), fields)


def _field(option: Option) -> serializers.Field:
    by_kind: dict[type, serializers.Field] = {
        bool: serializers.BooleanField(required=False),
        int: serializers.IntegerField(required=False, min_value=-(2**63), max_value=2**63 - 1),
        float: serializers.FloatField(required=False),
        str: serializers.CharField(required=False, trim_whitespace=False),
    }
    item = by_kind[option.kind]
    return serializers.ListField(child=item, required=False) if option.many else item


class JobFilter(serializers.Serializer):
    state = serializers.ChoiceField(State.values, required=False)
    tool = serializers.CharField(required=False, help_text="A tool's name, such as pulse-edit.")


class JobWait(serializers.Serializer):
    wait = serializers.FloatField(
        required=False,
        min_value=0,
        max_value=waiting.LONGEST_S,
        help_text="Answer as soon as the job has ended, or after this many seconds.",
    )


class AddressField(serializers.URLField):
    """A path, as an absolute address on the host that the client called."""

    def to_representation(self, value: str) -> str:
        return self.context["request"].build_absolute_uri(value)


class FileSerializer(serializers.ModelSerializer):
    url = AddressField()

    class Meta:
        model = JobFile
        fields = ["name", "url", "size_bytes"]


class InputSerializer(serializers.ModelSerializer):
    url = AddressField(allow_null=True)

    class Meta:
        model = JobInput
        fields = ["input", "name", "upload", "url"]


class JobSummarySerializer(serializers.ModelSerializer):
    error = serializers.SerializerMethodField()
    verdict = serializers.SerializerMethodField()
    inputs = InputSerializer(many=True)
    files = FileSerializer(many=True, source="public_files")
    archive_url = serializers.SerializerMethodField()
    page_url = AddressField(source="get_absolute_url")

    class Meta:
        model = Job
        fields = [
            *("id", "tool", "options", "inputs", "state", "progress", "stage", "remaining_s"),
            *("error", "verdict", "delivered_in_part", "files", "archive_url", "page_url"),
            *("created_at", "started_at", "ended_at", "expires_at", "expired"),
        ]
        read_only_fields = fields

    def get_error(self, job: Job) -> str | None:
        return job.error or None

    @extend_schema_field(serializers.ChoiceField(list(map(str, Verdict)), allow_null=True))
    def get_verdict(self, job: Job) -> str | None:
        return job.verdict or None

    def get_archive_url(self, job: Job) -> str | None:
        if len(job.public_files) < 2:
            return None
        return self.context["request"].build_absolute_uri(reverse("api-job-archive", args=[job.id]))


class JobSerializer(JobSummarySerializer):
    report = serializers.SerializerMethodField()
    interim = serializers.DictField(read_only=True, help_text="The figures of a job so far.")
    private_files = FileSerializer(many=True)
    reusable_files = FileSerializer(many=True)

    class Meta(JobSummarySerializer.Meta):
        fields = [
            *JobSummarySerializer.Meta.fields,
            "report",
            "interim",
            "private_files",
            "reusable_files",
        ]

    def get_report(self, job: Job) -> dict[str, Any] | None:
        return job.full_report or None
