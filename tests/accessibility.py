"""What is wrong with the page that a browser shows. AISAFE_SCREENSHOTS=FOLDER also saves it."""

import os
import re
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

AXE = Axe().axe_script
# Django's admin fades its colours, and one measured halfway has too little contrast.
SETTLE = """async () => {
  const fades = () => document.getAnimations().filter((each) => each instanceof CSSTransition);
  while (fades().length) await Promise.allSettled(fades().map((each) => each.finished));
}"""
BY_LOOK = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
LOOKS = (("light", 1280, {}), ("dark", 375, {"runOnly": BY_LOOK}))


def faults(page):
    """axe-core's serious and critical findings, and anything wider than a phone, in both looks."""
    found = []
    usual = page.viewport_size
    page.wait_for_load_state()
    page.evaluate(AXE)
    for scheme, width, rules in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))")
        page.evaluate(SETTLE)
        # Preloading would copy styles into the page, which its policy forbids.
        options = {"resultTypes": ["violations"], "preload": False, **rules}
        violations = page.evaluate("async (how) => (await axe.run(how)).violations", options)
        found += [
            f"{page.title()}, {scheme}: {violation['id']} at {node['target'][0]}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"{page.title()} is wider than {width} px")
        if folder := os.environ.get("AISAFE_SCREENSHOTS"):
            name = re.sub(r"\W+", "-", page.title())
            page.screenshot(path=Path(folder, f"{name}-{scheme}.png"), full_page=True)
    page.set_viewport_size(usual)
    return found
