"""Runs a script against a report in headless Chromium."""

import html
import json
import os
import re
import shutil

import pytest

# What the scripts may use.  `finish` hands a value back.
PRELUDE = """
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
const rows = (id) => [...document.querySelectorAll(`#${id} tbody tr`)].map((row) => [...row.cells].map((cell) => cell.innerText.trim()));
const text = (id) => document.getElementById(id).innerText;
const choose = (id, value) => {
  const control = document.getElementById(id);
  control.value = value;
  control.dispatchEvent(new Event(id === "search" ? "input" : "change"));
  return new Promise((resume) => setTimeout(resume, 200));
};
const canvasAt = (share, level) => {
  const canvas = document.querySelector("canvas");
  return [canvas, canvas.clientWidth * share, level * 19 + 2];
};
const point = (type, share, level) => {
  const [canvas, x, y] = canvasAt(share, level), { left, top } = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new MouseEvent(type, { clientX: left + x, clientY: top + y }));
};
const pixel = (share, level) => {
  const [canvas, x, y] = canvasAt(share, level);
  return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3);
};
const finish = (value) => { document.documentElement.innerHTML = "<pre id=result></pre>";
  document.getElementById("result").textContent = JSON.stringify({ value, errors }); };
"""


def evaluate(tools, page, script):
    """The value that `script`, the body of an async function, returns once the page has loaded."""
    chromium = shutil.which("chromium") or pytest.skip("no Chromium")
    body = (
        f"(async () => {{ {script} }})().then(finish, (fault) => finish(errors.push(`${{fault}}`)))"
    )
    driven = (tools.directory / page).read_bytes()
    driven = driven.replace(b"</head>", f"<script>{PRELUDE}</script></head>".encode(), 1)
    (tools.directory / "driven.html").write_bytes(driven + f"<script>{body}</script>".encode())
    output = tools.run(
        *(chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *(f"--user-data-dir={tools.directory / 'browser'}", "--window-size=1280,900"),
        *("--virtual-time-budget=60000", "--dump-dom", (tools.directory / "driven.html").as_uri()),
    ).stdout
    result = json.loads(html.unescape(re.search(r'<pre id="result">(.*)</pre>', output, re.S)[1]))
    assert not result["errors"]
    return result["value"]
