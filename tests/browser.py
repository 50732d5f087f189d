"""Chromium, driven through its DevTools pipe, so that keys and the pointer act as a person's do."""

import json
import os
import subprocess
from contextlib import contextmanager

_KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "p": 80}
_KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


def chromium_command(folder, *more):
    """One that can reach no network, with its profile in `folder`."""
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-sync"]
    flags += ["disable-component-update", "host-resolver-rules=MAP * ~NOTFOUND", f"user-data-dir={folder / 'profile'}"]
    return ["chromium", *(f"--{flag}" for flag in [*flags, *(["no-sandbox"] if os.geteuid() == 0 else []), *more])]


class Page:
    """One tab. `complaints` are its console's messages, its uncaught errors and its requests for anything else."""

    def __init__(self, process):
        self._process, self._unread, self._n_sent, self._session = process, b"", 0, {}
        self.complaints, self._is_loaded = [], False
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def _receive(self):
        while b"\0" not in self._unread:
            more = self._process.stdout.read1()
            assert more, "Chromium stopped."
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        event, details = message.get("method", ""), message.get("params")
        self._is_loaded |= event == "Page.loadEventFired"
        is_fetch = event == "Network.requestWillBeSent" and details["type"] != "Document"
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded") or (
            is_fetch and not details["request"]["url"].startswith("data:")
        ):
            self.complaints.append(details)
        return message

    def send(self, method, **params):
        self._n_sent += 1
        command = {"id": self._n_sent, "method": method, "params": params} | self._session
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._n_sent:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, path, width=1280, height=800):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.complaints, self._is_loaded = [], False
        self.send("Page.navigate", url=path.as_uri())
        while not self._is_loaded:
            self._receive()

    def value(self, code):
        outcome = self.send("Runtime.evaluate", expression=code, returnByValue=True)
        assert "exceptionDetails" not in outcome, outcome
        return outcome["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(one => one.textContent)")

    def press(self, *keys):
        for key in keys:
            which = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
            self.send("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "", **which)
            self.send("Input.dispatchKeyEvent", type="keyUp", **which)

    def point_at(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        box = self.value(f"{element}.scrollIntoView({{block: 'center'}}), {element}.getBoundingClientRect().toJSON()")
        self.send("Input.dispatchMouseEvent", type="mouseMoved", x=box["x"] + 3, y=box["y"] + 3)


@contextmanager
def browsing(folder):
    """Chromium reads commands from its file descriptor 3, and answers on 4."""
    redirected = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
    command = [*redirected, *chromium_command(folder, "remote-debugging-pipe")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Page(process)
        finally:
            process.terminate()
