"""Headless Chromium, driven through its DevTools pipe."""
import base64
import json
import os
import shutil
import signal
import subprocess

from harness import eventually

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    """One tab. `problems` collects its exceptions and violations of policy, and `requests` what it fetched."""

    def __init__(self, profile, width=1440, height=900):
        unguarded = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium has no sandbox for root
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", shutil.which("chromium"), *FLAGS, *unguarded,
             f"--user-data-dir={profile}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True,
            env={"PATH": os.environ["PATH"], "HOME": str(profile)})
        self.unread = b""
        self.calls = 0
        self.problems = []
        self.requests = []
        self.tab = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.tab = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.tab}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.calls:
            self.note(message.get("method"), message.get("params"))
        assert "error" not in message, message
        return message["result"]

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1(1 << 20)
            assert more, "Chromium has gone"
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def note(self, event, params):
        if event == "Network.requestWillBeSent":
            self.requests.append(params["request"]["url"])
        if event == "Runtime.exceptionThrown" or event == "Log.entryAdded" and params["entry"]["source"] == "security":
            self.problems.append(params)

    def open(self, url):
        self.call("Page.navigate", url=url)

    def value(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, script="e.textContent"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {script})")

    def text(self, selector):
        return "\n".join(self.each(selector, "e.innerText"))

    def await_text(self, selector, part):
        eventually(lambda: self.problems or part in self.text(selector))
        assert not self.problems

    def middle(self, selector):
        box = self.each(selector, "e.getBoundingClientRect().toJSON()")[0]
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def point(self, x, y):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, x, y):
        for step in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=step, x=x, y=y, button="left", clickCount=1)

    def press(self, selector):
        self.click(*self.middle(selector))

    def enter(self, selector, text):
        self.each(selector, "(e.focus(), e.select())")
        self.call("Input.insertText", text=text)
        self.call("Input.dispatchKeyEvent", type="keyDown", key="Enter", text="\r", windowsVirtualKeyCode=13)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
