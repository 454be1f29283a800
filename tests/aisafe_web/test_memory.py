"""The limits that aisafe_web.server.web adds to daphne. benchmarks/ has the full-size run."""

import pytest

from tests.aisafe_web import memory
from tests.aisafe_web.memory import MIB


def multipart(size_bytes):
    head = (
        b'--x\r\nContent-Disposition: form-data; name="tool"\r\n\r\ntoy\r\n'
        b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    )
    return head + b"a" * size_bytes + b"\r\n--x--\r\n"


FORM = {"Content-Type": "multipart/form-data; boundary=x"}


def test_a_large_upload_and_a_slow_download_each_add_under_100_mib(toy_api):
    seen = {}

    def send():
        seen["url"] = f"/api/uploads/{memory.upload(toy_api, 256)}"

    def fetch():
        seen["bytes"] = memory.download_slowly(toy_api, seen["url"], slow_s=2)

    assert memory.added_mib(toy_api.server, send) < 100
    assert memory.added_mib(toy_api.server, fetch) < 100
    assert seen["bytes"] == 256 * MIB
    toy_api.call("DELETE", seen["url"])


def test_a_file_of_16_mib_fits_in_one_request(toy_api):
    answer = toy_api.call("POST", "/api/inspections/", multipart(16 * MIB), FORM)
    assert toy_api.ended(answer.json())["report"] == {"lengths": [16 * MIB]}


@pytest.mark.parametrize("chunked", [False, True])
def test_a_larger_request_is_refused_with_the_way_round(toy_api, chunked):
    body = multipart(40 * MIB)
    answer = toy_api.call("POST", "/api/jobs/", iter([body]) if chunked else body, FORM)
    assert answer.status == 413
    assert "/api/uploads/" in answer.json()["error"]


def test_a_request_that_claims_to_be_huge_is_refused_before_its_body(toy_api):
    claim = {"Content-Length": str(2**40), "Expect": "100-continue"}
    assert toy_api.call("POST", "/api/jobs/", headers=FORM | claim).status == 413
