"""Opens reports in a headless browser, uses them as a reader would, and reads their figures.

As a program, `browser.py REPORT.html FIGURE OUT.svg` presses that figure's "Save SVG".
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ElementTree
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.file_detector import UselessFileDetector
from selenium.webdriver.support.ui import WebDriverWait

from marionette import Marionette

WINDOW = 1100, 1300
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--window-size=%d,%d" % WINDOW]
# Port 0 lets Firefox take a free one, which it writes into the profile.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "browser.download.folderList": 2,
               "browser.download.alwaysOpenPanel": False,
               "browser.download.viewableInternally.enabledTypes": ""}
DOWN, UP = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
PATIENCE = 120  # seconds; only there to turn a hang into a failure


class Drawing:
    """An SVG, or a part of one, read with no help from the page's script."""

    def __init__(self, element):
        self.element = element

    def parts(self, kind):
        return [Drawing(e) for e in self.element.iter() if kind in e.get("class", "").split()]

    def tags(self, tag):
        return self.element.findall(f".//{{*}}{tag}")

    def texts(self):
        return [text.text for text in self.tags("text")]

    def by_group(self, kind):
        return {part.element.get("data-group"): part for part in self.parts(kind)}

    def scale(self, side):
        """From a panel's units to values, by its first and last tick."""
        ticks, = self.parts(f"{side}-ticks")
        places = [float(line.get(f"{side}1")) for line in ticks.tags("line")]
        values = [float(text.replace("−", "-").rstrip("%°")) / (100 if "%" in text else 1)
                  for text in ticks.texts()]
        return np.poly1d(np.polyfit(places, values, 1))

    def starts(self):
        """Where each mark of the paths stands."""
        paths = "".join(e.get("d", "") for e in self.element.iter())
        return np.array(re.findall(r"M(-?[\d.]+) (-?[\d.]+)", paths), float).reshape(-1, 2)

    def values(self, part):
        """The positions of a part's marks, on this panel's axes."""
        x, y = part.starts().T
        return np.column_stack([self.scale("x")(x), self.scale("y")(y)])


class Browser:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.address = driver, downloads, None

    def open(self, path):
        self.faults()
        self.address = Path(path).resolve().as_uri()
        self.driver.get(self.address)
        return self

    def wait(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.02).until(lambda _: condition())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def centred(self, element):
        """Scrolls it out from under the selection's panel."""
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def control(self, figure, name):
        return self.centred(self.find(f"#{figure} [name={name}]"))

    def choose(self, figure, name, text):
        self.control(figure, name)
        next(each for each in self.find_all(f"#{figure} [name={name}] option")
             if each.text == text).click()

    def search(self, text):
        """Returns what the panel then says."""
        box = self.control("selection", "find")
        box.clear()
        box.send_keys(text, Keys.ENTER)
        return self.status()

    def status(self):
        return self.find("#selection output").text

    def figures(self):
        return self.driver.execute_script(
            "return [...document.querySelectorAll('.drawing')].map(e => e.parentNode.id)")

    def rows(self, table, part="tbody"):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map(row => [...row.cells].map(cell => cell.innerText))", f"#{table} {part} tr")

    def columns(self, table):
        heads, = self.rows(table, "thead")
        rows = self.rows(table)
        return {head: [row[i] for row in rows] for i, head in enumerate(heads)}

    def drawing(self, figure):
        return Drawing(ElementTree.fromstring(self.driver.execute_script(
            "return new XMLSerializer().serializeToString(document.querySelector(arguments[0]))",
            f"#{figure} .drawing > svg")))

    def moves(self, figure, *places):
        """The pointer's moves to places in a figure's own units."""
        left, top = self.driver.execute_script(
            "const svg = document.querySelector(arguments[0]);"
            "svg.scrollIntoView();"
            "const {left, top} = svg.getBoundingClientRect();"
            "return [left, top]", f"#{figure} .drawing > svg")
        return [{"type": "pointerMove", "x": round(left + x), "y": round(top + y)}
                for x, y in places]

    def act(self, steps, key=None, device="pointer"):
        """Performs a device's steps while the key is down."""
        idle = [{"type": "pause"}]
        sources = [{"type": device, "id": device, "actions": idle + steps}]
        if key:
            sources.append({"type": "key", "id": "key", "actions": [
                {"type": "keyDown", "value": key}, *idle * len(steps),
                {"type": "keyUp", "value": key}]})
        self.driver.execute(Command.W3C_ACTIONS, {"actions": sources})

    def hover(self, figure, place):
        self.act(self.moves(figure, place))
        return self.find("#hint").text.splitlines()

    def click(self, figure, place, key=None, times=1):
        self.act(self.moves(figure, place) + [DOWN, UP] * times, key)

    def drag(self, figure, start, end, key=None):
        first, last = self.moves(figure, start, end)
        self.act([first, DOWN, last, UP], key)

    def download(self, figure, name):
        """The file that a button downloads."""
        for old in self.downloads.iterdir():
            old.unlink()
        self.control(figure, name).click()
        return self.wait(lambda: next((path for suffix in ("*.svg", "*.txt") for path in
                                       self.downloads.glob(suffix) if path.stat().st_size), None))

    def saved_drawing(self, figure):
        return Drawing(ElementTree.parse(self.download(figure, "save")).getroot())

    @contextmanager
    def window_of(self, width):
        self.driver.set_window_rect(width=width, height=WINDOW[1])
        try:
            self.wait(lambda: float(self.drawing("map").element.get("width")) < width)
            yield
        finally:
            self.driver.set_window_rect(width=WINDOW[0], height=WINDOW[1])


class Chromium(Browser):
    def faults(self):
        """Console messages, and requests for anything but the page, since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        requests = [event["params"]["request"]["url"] for event in events
                    if event["method"] == "Network.requestWillBeSent"]
        return ([entry["message"] for entry in self.driver.get_log("browser")] +
                [url for url in requests if url != self.address and not url.startswith("data:")])


class Firefox(Browser):
    """It offers no console. An error while the page loads shows as figures that are not drawn."""

    def open(self, path):
        super().open(path).driver.execute_script(
            "addEventListener('error', event => document.body.dataset.error = event.message)")
        assert len(self.find_all(".drawing > svg")) == len(self.figures()) > 0
        return self

    def faults(self):
        return self.driver.execute_script("return Object.values(document.body.dataset)")


@contextmanager
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert program and driver, "chromium and chromedriver are not on PATH: run `make deps`"
    with tempfile.TemporaryDirectory() as downloads:
        options = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        with webdriver.Chrome(service=Service(driver), options=options) as session:
            session.execute_cdp_cmd("Browser.setDownloadBehavior",
                                    {"behavior": "allow", "downloadPath": downloads})
            yield Chromium(session, Path(downloads))


@contextmanager
def firefox():
    assert shutil.which("firefox-esr"), "firefox-esr is not on PATH: run `make deps`"
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as downloads:
        port = Path(home, "MarionetteActivePort")
        Path(home, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n'
            for name, value in {**PREFERENCES, "browser.download.dir": downloads}.items()))
        with subprocess.Popen(["firefox-esr", "--headless", "--offline", "--marionette",
                               "--profile", home], env={**os.environ, "HOME": home},
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                WebDriverWait(None, PATIENCE, 0.05).until(
                    lambda _: port.exists() and port.read_text())
                with webdriver.Remote(Marionette(int(port.read_text()), PATIENCE),
                                      file_detector=UselessFileDetector()) as session:
                    session.set_window_rect(width=WINDOW[0], height=WINDOW[1])
                    yield Firefox(session, Path(downloads))
                process.wait(PATIENCE)
            finally:
                process.kill()


if __name__ == "__main__":
    report, name, out = sys.argv[1:]
    with chromium() as browser:
        shutil.copyfile(browser.open(report).download(name, "save"), out)
