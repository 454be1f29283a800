import pytest

from processing.fairness.audit import audit_file
from processing.fairness.options import AuditOptions
from processing.fairness.sample import write_sample
from processing.tools import Source


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file that a tool can take."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Source(path, name)

    return save


@pytest.fixture
def audited(saved):
    """Audit a table's text, by its column `group` unless told otherwise."""

    def run(content, group=("group",), **options):
        source = content if isinstance(content, Source) else saved(content)
        return audit_file(source, AuditOptions(group=group, **options))

    return run


@pytest.fixture(scope="session")
def applicants(tmp_path_factory):
    path = write_sample(tmp_path_factory.mktemp("fairness") / "applicants.csv")
    return Source(path, path.name)
