"""Drives headless Chromium through its DevTools pipe, with real keys and a real mouse."""

import json
import os
import shutil
import subprocess

import pytest

# What the scripts may use.
PRELUDE = """
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
const find = (selector) => document.querySelector(selector);
const rows = (id) => [...find(`#${id} tbody`).rows].map((row) => [...row.cells].map((cell) => cell.innerText.trim()));
const text = (id) => document.getElementById(id).innerText;
const pause = () => new Promise((resume) => setTimeout(resume, 200));
const choose = (id, value) => {
  const control = document.getElementById(id);
  control.value = value;
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
  return pause();
};
const canvasAt = (share, level) => [find("canvas"), find("canvas").clientWidth * share, level * 19 + 9];
const pixel = (share, level) => {
  const [canvas, x, y] = canvasAt(share, level);
  return [...canvas.getContext("2d").getImageData(x, y - 7, 1, 1).data];
};
"""
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    def __init__(self, directory):
        chromium = shutil.which("chromium") or pytest.skip("no Chromium")
        command = [
            *(chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
            *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            *(f"--user-data-dir={directory}", "--remote-debugging-pipe"),
            "--disable-back-forward-cache",
        ]
        # It reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.pending, self.count, self.tab, self.events = b"", 0, {}, set()
        target = self.call("Target.createTarget", url="about:blank")
        self.tab = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Page.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Page.addScriptToEvaluateOnNewDocument", source=PRELUDE)

    def close(self):
        self.tab = {}
        self.call("Browser.close")
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.pending:
            block = self.process.stdout.read1()
            assert block, "Chromium has ended"
            self.pending += block
        message, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(message)
        self.events.add(message.get("method"))
        return message

    def call(self, method, **parameters):
        self.count += 1
        request = {"id": self.count, "method": method, "params": parameters, **self.tab}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.count:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def navigate(self, method, **parameters):
        self.events.clear()
        self.call(method, **parameters)
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def open(self, page, width=1280, height=900, scheme="light"):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.navigate("Page.navigate", url=page.as_uri())

    def back(self):
        history = self.call("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] - 1]
        self.navigate("Page.navigateToHistoryEntry", entryId=entry["id"])

    def __call__(self, expression):
        """Its value in the page, which must have had no error."""
        script = f"(async () => [{expression}, errors])()"
        answer = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer["result"]
        value, errors = answer["result"]["value"]
        assert not errors
        return value

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            code = KEY_CODES.get(key, 0)
            for kind in ("keyDown", "keyUp"):
                self.call(
                    "Input.dispatchKeyEvent",
                    type=kind,
                    key=key,
                    text=text,
                    windowsVirtualKeyCode=code,
                )

    def point(self, share, level, click=False):
        """Moves the mouse to a place in the flame graph."""
        self('find("canvas").scrollIntoView()')
        _, x, y = self(f"canvasAt({share}, {level})")
        corner = self('find("canvas").getBoundingClientRect().toJSON()')
        place = {"x": corner["left"] + x, "y": corner["top"] + y}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for kind in ["mousePressed", "mouseReleased"] if click else []:
            self.call("Input.dispatchMouseEvent", type=kind, **place, button="left", clickCount=1)
