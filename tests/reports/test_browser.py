"""The page as Chromium lays it out. It runs no script, so a page around it takes the measurements."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from conftest import unavailable

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
PROBE = """
function luminance(colours) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
  const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}
function backdrop(node) {
  return node ? [...backdrop(node.parentElement), getComputedStyle(node).backgroundColor] : [];
}
function contrast(node) {
  const style = getComputedStyle(node);
  const ink = luminance([node.tagName == "text" ? style.fill : style.color]) + 0.05;
  const paper = luminance(backdrop(node)) + 0.05;
  return Math.max(ink / paper, paper / ink);
}
function measure(page) {
  const all = (selector) => [...page.querySelectorAll(selector)];
  for (const details of all("details")) details.open = true;
  const written = all("body *").filter((e) => [...e.childNodes].some((n) => n.data?.trim()));
  return {
    overflow: Math.max(...all("html, .card").map((e) => e.scrollWidth - e.clientWidth)),
    contrast: Math.min(...written.map(contrast)),
    paper: luminance(backdrop(page.body)),
    narrowest_plot: Math.min(...all("svg").map((e) => e.getBoundingClientRect().width)),
    outside: all("#findings .outside").length,
    active: all("script, img, a, link, [onerror]").length,
    text: page.body.innerText,
  };
}
onload = () => {
  const pages = [...document.querySelectorAll("iframe")].map((frame) => measure(frame.contentDocument));
  document.body.textContent = JSON.stringify(pages);
};
"""


@pytest.mark.parametrize("dark", [False, True])
def test_the_page_is_legible_wide_and_narrow(broken, tmp_path, dark):
    chromium = shutil.which("chromium") or unavailable("the HTML report's tests need chromium on PATH")
    frames = [f'<iframe width={w} srcdoc="{html.escape(broken.read("html"))}"></iframe>' for w in (360, 1200)]
    probe = tmp_path / "probe.html"
    head = '<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark">'
    probe.write_text(f"{head}<script>{PROBE}</script><body>{''.join(frames)}", encoding="utf-8")
    options = [
        f"--user-data-dir={tmp_path}/profile",
        f"--blink-settings=preferredColorScheme={int(not dark)}",
    ]
    command = [chromium, *FLAGS, *options, "--dump-dom", probe.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    narrow, wide = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    for page in (narrow, wide):
        assert page["overflow"] == 0
        assert page["contrast"] >= 4.5  # WCAG AA
        assert (page["paper"] < 0.5) == dark
        assert page["narrowest_plot"] >= 200
        assert page["outside"] == 1
        assert page["active"] == 0
        assert "<img src=x onerror=alert(1)>" in page["text"]
