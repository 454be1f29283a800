"""A tab that Playwright does not manage, since it keeps every page of its own visible."""

import json


class PlainTab:
    def __init__(self, beside, url, cookies):
        """`beside` is any Playwright page of the same browser."""
        self._beside, self._answers = beside, []
        self._browser = browser = beside.context.browser.new_browser_cdp_session()
        self._context = browser.send("Target.createBrowserContext")
        names = ("name", "value", "domain")
        jar = [{name: cookie[name] for name in names} for cookie in cookies]
        browser.send("Storage.setCookies", {"cookies": jar, **self._context})
        browser.send("Browser.grantPermissions", {"permissions": ["videoCapture"], **self._context})
        self._target = browser.send("Target.createTarget", {"url": url, **self._context})
        self._session = browser.send("Target.attachToTarget", self._target)
        browser.on("Target.receivedMessageFromTarget", lambda said: self._answers.append(said))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._browser.send("Target.disposeBrowserContext", self._context)

    def evaluate(self, expression):
        call = {"id": 1, "method": "Runtime.evaluate", "params": {"expression": expression}}
        self._browser.send(
            "Target.sendMessageToTarget", {"message": json.dumps(call), **self._session}
        )
        while not self._answers:
            self._beside.wait_for_timeout(20)
        answer = json.loads(self._answers.pop()["message"])
        return answer.get("result", {}).get("result", {}).get("value")

    def hide(self):
        window = self._browser.send("Browser.getWindowForTarget", self._target)["windowId"]
        bounds = {"windowId": window, "bounds": {"windowState": "minimized"}}
        self._browser.send("Browser.setWindowBounds", bounds)
