"""Remakes the README's picture from the pulse guard's generated sample.

.venv/bin/python -m docs.screenshot
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.aisafe_web.serving import Server

TARGET = Path(__file__).with_suffix(".png")
WIDTH_PX = 760  # of each column: the narrowest page that has its two charts side by side
MARGIN_PX = 20


def show_a_result(page: Page) -> None:
    page.goto("/accounts/signup/?next=/tools/pulse-edit/")
    page.get_by_label("Username").fill("reader")
    for field in page.get_by_label("Password").all():
        field.fill("only for a picture")
    page.get_by_role("button", name="Create account").click()
    page.get_by_label("Set a rate").check()
    page.get_by_label("Heart rate to show").fill("110")
    page.get_by_role("button", name="Try a sample").click()
    page.get_by_role("heading", name="Protected", exact=True).wait_for(timeout=120_000)
    page.wait_for_function(
        "() => [...document.querySelectorAll('video')].every((video) => video.readyState === 4)"
    )


def in_two_columns(page: Page) -> Image.Image:
    """The page down to the videos, and beside it the face's readings."""
    face = page.locator("section", has=page.locator("pulse-reading")).bounding_box()
    verdict = page.locator(".verdict").bounding_box()
    assert face and verdict
    top, bottom = round(face["y"]), round(face["y"] + face["height"])
    whole = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
    picture = whole.crop((0, 0, 1, top)).resize((2 * WIDTH_PX - MARGIN_PX, top))  # the background
    picture.paste(whole.crop((0, 0, WIDTH_PX, top)))
    readings = whole.crop((MARGIN_PX, top, WIDTH_PX, bottom))
    picture.paste(readings, (WIDTH_PX, round(verdict["y"])))
    return picture


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "home")) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server.url, viewport={"width": WIDTH_PX, "height": 900})
        show_a_result(page)
        picture = in_two_columns(page)
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(TARGET, optimize=True)


if __name__ == "__main__":
    main()
