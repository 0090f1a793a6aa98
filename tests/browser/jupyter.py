"""Drive a real Jupyter front end in Chromium: run cells, use the mouse, ask the kernel."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

from tests.browser.sessions import ClassicSession, LabSession, NotebookSession, Session

_OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
_LAB = "lab/user-settings/@jupyterlab/{}.jupyterlab-settings".format
_UNUSED = "jupyter_lsp", "jupyter_server_terminals", "solara.server.jupyter.server_extension"
# Each of these redraws or asks the server whenever the kernel turns busy or idle.
_KERNEL_INDICATORS = (
    "@jupyterlab/application-extension:faviconbusy",
    "@jupyterlab/apputils-extension:kernel-status",
    "@jupyterlab/notebook-extension:kernel-status",
    "@jupyterlab/console-extension:kernel-status",
    "@jupyterlab/notebook-extension:execution-indicator",
)
_SETTINGS = {
    "labconfig/page_config.json": {"disabledExtensions": dict.fromkeys(_KERNEL_INDICATORS, True)},
    _LAB("apputils-extension/notification"): {"fetchNews": "false", "checkForUpdates": False},
    _LAB("notebook-extension/tracker"): {"windowingMode": "none"},
    "jupyter_server_config.json": {
        "ServerApp": {"jpserver_extensions": dict.fromkeys(_UNUSED, False)},
        "LabApp": {"extension_manager": "readonly"},
    },
}


def find_chromium():
    names = os.environ.get("ROCWIDGETS_BROWSER"), "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_OFFLINE)
        yield browser
        browser.close()


class Server:
    """JupyterLab ("lab"), Notebook 7 ("notebook"), Notebook 6 ("classic"), "voila" or "solara".

    It listens on 127.0.0.1. Solara serves one script: `app.py` in the folder.
    """

    def __init__(self, folder, front_end="lab", python=sys.executable):
        self.folder, self.front_end, self.token = Path(folder), front_end, secrets.token_hex(16)
        self.runs_code = front_end not in ("voila", "solara")
        # Loading JupyterLab takes longer than most tests, so its pages serve notebooks in turn.
        self.idle_pages = []
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}"
        home = self.folder / ".jupyter"
        for name, values in _SETTINGS.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(json.dumps(values))
        local = "--ip=127.0.0.1 --no-browser --allow-root"
        jupyter = f"{local} --expose-app-in-browser --IdentityProvider.token={self.token}"
        command = {
            "lab": f"jupyterlab {jupyter}",
            "notebook": f"notebook {jupyter}",
            "classic": f"notebook {local} --NotebookApp.token={self.token}",
            "voila": f"voila --Voila.ip=127.0.0.1 --no-browser --token={self.token}",
            "solara": "solara run app.py --host=127.0.0.1 --no-open --production"
            " --no-check-version",
        }[front_end]
        with (self.folder / "server.log").open("w") as log:
            self.process = subprocess.Popen(
                [python, "-m", *command.split(), f"--port={port}"],
                cwd=self.folder,
                env={
                    **os.environ,
                    "JUPYTER_CONFIG_DIR": str(home),
                    "JUPYTER_RUNTIME_DIR": str(home),
                    # Solara stays offline: its scripts come from the package solara-assets.
                    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
                    "SOLARA_ASSETS_CDN": f"{self.address}/static/missing/",
                },
                stdout=log,
                stderr=log,
            )
        self._wait_until_up(port)

    def _wait_until_up(self, port):
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return
            time.sleep(0.1)
        self.stop()
        raise RuntimeError((self.folder / "server.log").read_text())

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def open(self, browser, *cells, notebook=None, size=(1280, 1100), dark=False):
        """Run a notebook of these code cells (or a copy of a file) and return its `Session`."""
        name = f"n{secrets.token_hex(4)}.ipynb"
        if notebook is None:
            content = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
            content.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        else:
            content = nbformat.read(notebook, 4)
        nbformat.write(content, self.folder / name)
        self.idle_pages = [page for page in self.idle_pages if not page.is_closed()]
        is_loaded = bool(self.idle_pages)
        page = self.idle_pages.pop() if is_loaded else browser.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.set_default_timeout(60_000)
        kind, route = {
            "lab": (LabSession, f"lab/workspaces/{name[:-6]}/tree/{name}"),
            "notebook": (NotebookSession, f"notebooks/{name}"),
            "classic": (ClassicSession, f"notebooks/{name}"),
            "voila": (Session, f"voila/render/{name}"),
            "solara": (Session, ""),
        }[self.front_end]
        session = kind(page, self)
        if is_loaded:
            session.command("docmanager:open", path=name)
        else:
            page.goto(f"{self.address}/{route}?token={self.token}")
        session.start(dark)
        return session

    def delete(self, route):
        proxyless = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        address = f"{self.address}/{route}?token={self.token}"
        proxyless.open(urllib.request.Request(address, method="DELETE")).close()


def pixel(figure, across, up):
    """The page position of a place in a figure, given as shares of its axes."""
    figure.scroll_into_view_if_needed()
    box = figure.locator(".plotarea_background").bounding_box()
    return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]


def drag(page, start, end, steps=8):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=steps)
    page.mouse.up()
