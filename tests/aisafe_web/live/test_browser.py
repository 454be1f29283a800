"""In Chromium, with a generated video as its camera, in a network that reaches nothing."""

import re
import sys
import time
import uuid
from pathlib import Path

import av
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from processing.pulse.sample import sample_pictures
from tests.aisafe_web.live import rig
from tests.aisafe_web.live.plain_tab import PlainTab
from tests.aisafe_web.serving import Server, eventually

MARKED = (sys.executable, "-P", str(Path(__file__).with_name("marked.py")))
TRUE_BPM, SIDE_PX, RATE = 90, 224, 15
INSECURE_HOST = "plain.test"
PICTURE = """() => {
  const canvas = document.querySelector("canvas");
  const level = (x, y) => canvas.getContext("2d").getImageData(x, y, 1, 1).data[1];
  return level(8, 8) > 200 ? "marked" : level(112, 100) > 20 ? "raw" : "black";
}"""


@pytest.fixture(scope="module")
def network():
    with rig.Network() as made:
        yield made


@pytest.fixture(scope="module")
def server(tmp_path_factory, network):
    home = tmp_path_factory.mktemp("live") / "home"
    settings = {"OPEN_SIGNUP": "1", "LIVE_STREAMS": "1", "ALLOWED_HOSTS": INSECURE_HOST}
    with Server(home, (*network.enter, *MARKED), **settings) as running:
        yield running


@pytest.fixture(scope="module")
def browser(tmp_path_factory, network):
    def pictures():  # six whole beats, so that the pulse carries on when the camera loops
        for rgb in sample_pictures(lambda t: 2 * np.pi * TRUE_BPM / 60 * t, 4, RATE, SIDE_PX):
            rgb[:16, :16] = 0
            yield av.VideoFrame.from_ndarray(rgb, "rgb24")

    camera = tmp_path_factory.mktemp("camera") / "camera.y4m"
    rig.write_camera(camera, pictures(), RATE)
    rules = f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1"
    with sync_playwright() as playwright, rig.chromium(playwright, network, camera, [rules]) as it:
        yield it


@pytest.fixture(scope="module")
def cookies(browser, server):
    with browser.new_context(base_url=server.url) as context:
        rig.sign_up(context.new_page(), server, "owner")
        return context.cookies()


@pytest.fixture
def live(page, server, cookies):
    """The live page of a person who has allowed the camera, with every frame noted."""
    eventually(lambda: not rig.live_processes(server))
    page.context.add_cookies(cookies)
    page.context.grant_permissions(["camera"])
    page.context.add_init_script(rig.RECORDER)
    return opened(page)


def opened(page):
    page.goto("/live")
    rig.choose_size(page, (SIDE_PX, SIDE_PX))
    return page


def start(page, network, transport="WebRTC"):
    network.plug(transport == "WebRTC")
    rig.start_camera(page, transport)


def more_frames_arrive(page, count=10):
    before = page.evaluate("seen.protected.length")
    page.wait_for_function("(count) => seen.protected.length >= count", arg=before + count)


def output_of(page):
    """Open the output page as OBS would: from the link alone."""
    output = page.context.browser.new_page()
    output.set_default_timeout(60_000)
    output.goto(rig.make_link(page))
    return output


def shows(output, picture):
    output.wait_for_function(f"() => ({PICTURE})() === {picture!r}", polling=50)


def reads(page, side, bpm):
    near = "|".join(str(bpm + step) for step in range(-4, 5))
    expect(page.locator(f"#live-{side}-rate")).to_have_text(re.compile(f"^({near}) bpm$"))


def test_the_set_rate_shows_in_page_and_call_and_the_true_one_only_when_asked_for(live, network):
    live.evaluate("(link) => void (window.output = open(link))", rig.make_link(live))
    said = []
    live.on("websocket", lambda socket: socket.on("framereceived", lambda f: said.append(f)))
    expect(live.get_by_text("raw video reaches this server")).to_be_visible()
    start(live, network)
    reads(live, "protected", 65)
    expect(live.locator("#live-raw-rate")).to_have_text("A pulse (rate not shown)")
    raw_rates = re.findall(r'"raw": \{"state": "\w+", "bpm": ([^}]+)', "".join(map(str, said)))
    assert set(raw_rates) == {"null"}

    live.get_by_label("Show my true rate").check()
    reads(live, "raw", TRUE_BPM)
    expect(live.locator(".series.before")).to_have_count(1)
    live.get_by_label("Show my true rate").uncheck()
    expect(live.locator(".series.before")).to_have_count(0)

    live.get_by_label("Heart rate to show").fill("125")
    live.get_by_label("Heart rate to show").blur()
    # What OBS does: the output page becomes a camera.
    live.evaluate("""() => {
      const canvas = output.document.querySelector("canvas");
      navigator.mediaDevices.getUserMedia = async () => canvas.captureStream();
    }""")
    live.get_by_role("button", name="Check").click()
    passed = re.compile(r"shows the protected picture\. .*: 12\d bpm")
    expect(live.locator("#live-check-result")).to_contain_text(passed)
    reads(live, "protected", 125)
    live.set_viewport_size({"width": 360, "height": 740})
    live.wait_for_function("() => document.documentElement.scrollWidth <= 360")


@pytest.mark.parametrize("transport", ["WebRTC", "WebSocket"])
def test_no_raw_frame_arrives_when_the_filter_dies(live, network, server, transport):
    output = output_of(live)
    start(live, network, transport)
    shows(output, "marked")
    output.evaluate(f"window.looks = new Set(); setInterval(() => looks.add(({PICTURE})()), 5)")

    crash = server.home / "crash"
    try:
        rig.live_processes(server)[0].kill()
        crash.touch()  # the streams that replace it fail on their first frame
        shows(output, "black")
        eventually(lambda: live.title() and "ArithmeticError" in server.log.read_text())
    finally:
        crash.unlink()
    more_frames_arrive(live)
    shows(output, "marked")

    seen = live.evaluate("seen")
    assert max(frame["corner"] for frame in seen["raw"]) < 40
    assert min(frame["corner"] for frame in seen["protected"]) > 200
    assert {frame["width"] for frame in seen["protected"]} == {SIDE_PX}
    assert output.evaluate("[...looks].sort()") == ["black", "marked"]
    assert "could hold a rate" not in server.log.read_text()
    server.log.write_text("")
    output.close()


def test_a_stream_moves_to_the_websocket_when_webrtc_breaks_and_outlives_its_meter(
    live, network, server
):
    start(live, network)
    stream, meter = rig.live_processes(server)
    meter.kill()
    network.plug(False)
    expect(live.locator("#live-pace")).to_contain_text("WebSocket")
    assert rig.live_processes(server) == [stream]


def test_a_revoked_link_goes_black_and_stays_so(live, network, server):
    output = output_of(live)
    start(live, network)
    shows(output, "marked")
    live.get_by_role("button", name="Revoke").click()
    expect(output.get_by_role("alert")).to_contain_text("revoked")
    assert output.evaluate(PICTURE) == "black"
    output.reload()
    expect(output.get_by_role("alert")).to_contain_text("revoked")
    assert output.url.partition("#")[2] not in server.log.read_text()
    output.close()


def test_a_second_stream_is_busy_until_the_first_tab_closes(live, network, server):
    start(live, network)
    second = opened(live.context.new_page())
    second.get_by_role("button", name="Start the camera").click()
    expect(second.get_by_role("alert")).to_contain_text("Busy: your account")

    second.context.clear_cookies()
    rig.sign_up(second, server, f"other-{uuid.uuid4().hex[:8]}")
    opened(second).get_by_role("button", name="Start the camera").click()
    expect(second.get_by_role("alert")).to_contain_text("Busy: this server")

    live.close()
    closed_s = time.monotonic()
    eventually(lambda: not rig.live_processes(server))
    assert time.monotonic() - closed_s < 10
    start(second, network)


def test_check_my_call_is_not_fooled_by_a_real_camera_at_the_set_rate(live, network):
    output = output_of(live)
    live.get_by_label("Heart rate to show").fill(str(TRUE_BPM))
    start(live, network)
    shows(output, "marked")
    live.get_by_role("button", name="Check").click()
    expect(live.locator("#live-check-result")).to_contain_text("Not protected")
    shows(output, "marked")
    output.close()

    verdict = "async (found) => (await import('/static/live/check.js')).verdict(found)"
    real = {"reading": {"state": "readable", "bpm": 90}, "bpm": 65}
    for follows, tone in {False: "error", None: "warning", True: "warning"}.items():
        hidden, shown = (
            live.evaluate(verdict, real | {"follows": follows, "reveal": reveal})
            for reveal in (False, True)
        )
        assert (hidden[0], "90" in hidden[1], "90 bpm" in shown[1]) == (tone, False, True)


@pytest.mark.parametrize("transport", ["WebRTC", "WebSocket"])
def test_a_hidden_tab_keeps_streaming(live, network, server, cookies, transport):
    network.plug(transport == "WebRTC")
    output = output_of(live)
    with PlainTab(live, server.url + "/live/", cookies) as tab:
        eventually(lambda: tab.evaluate("!!document.querySelector('#live-toggle')?.onclick"))
        tab.evaluate("document.querySelector('#live-size').add(new Option('', '224x224', 1, 1))")
        tab.evaluate("document.querySelector('#live-toggle').click()")
        shows(output, "marked")
        tab.hide()
        eventually(lambda: tab.evaluate("document.hidden"))
        output.evaluate("""() => {
          const { drawImage } = CanvasRenderingContext2D.prototype;
          window.drawn = [];
          CanvasRenderingContext2D.prototype.drawImage = function (frame, ...place) {
            drawn.push(frame.timestamp);
            drawImage.call(this, frame, ...place);
          };
        }""")
        # Timers in a hidden tab run once a second, so frames this close did not wait for one.
        close = "drawn.filter((stamp, i) => stamp - drawn[i - 1] < 500_000).length"
        output.wait_for_function(f"() => {close} >= 25")
    output.close()


def test_video_that_is_not_video_and_a_senseless_offer_are_answered(live):
    said = live.evaluate("""async () => {
      const { LiveSocket } = await import("/static/live/socket.js");
      const said = [];
      return new Promise((resolve) => {
        const socket = new LiveSocket("camera", { type: "start", bpm: 65 }, {
          ready: () => socket.say({ type: "offer", sdp: "no offer at all" }),
          answer: ({ sdp }) => said.push(sdp) && socket.sendBytes(new Uint8Array(200).fill(7)),
          closed: (reason) => resolve([...said, reason?.message]),
        });
      });
    }""")
    assert said == [None, "The camera's video could not be decoded. Start it again."]


def test_a_blocked_or_missing_camera_and_plain_http_each_say_what_to_do(live, server):
    live.context.clear_permissions()
    live.context.grant_permissions([])
    live.get_by_role("button", name="Start the camera").click()
    expect(live.get_by_role("alert")).to_contain_text("Allow it from the icon")

    live.context.grant_permissions(["camera"])
    live.evaluate("document.querySelector('#live-camera').add(new Option('Gone', 'gone', 1, 1))")
    live.get_by_role("button", name="Start the camera").click()
    expect(live.get_by_role("alert")).to_contain_text("Plug it in")

    cookies = [cookie | {"domain": INSECURE_HOST} for cookie in live.context.cookies()]
    with live.context.browser.new_context() as context:  # Chromium logs an error of its own here
        context.add_cookies(cookies)
        plain = context.new_page()
        plain.goto(server.url.replace("127.0.0.1", INSECURE_HOST) + "/live/")
        expect(plain.get_by_role("alert")).to_contain_text("HTTPS")
        expect(plain.get_by_role("button", name="Start the camera")).to_be_disabled()
