"""A real Jupyter server on loopback, driven through Chromium with all other requests blocked."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Jupyter:
    def __init__(self, browser, folder, port, token):
        self.browser, self.folder, self.token = browser, folder, token
        self.url = f"http://127.0.0.1:{port}"
        self.blocked = []
        self.numbers = count()

    def page(self, width=1400, height=1000):
        page = self.browser.new_context(viewport={"width": width, "height": height}).new_page()
        page.set_default_timeout(60_000)

        def block(route):
            self.blocked.append(route.request.url)
            route.abort()

        page.route(lambda url: not url.startswith((self.url, "file:", "data:", "blob:")), block)
        return page

    def write(self, *sources):
        """Save a new notebook of these cells, and return its name."""
        name = f"n{next(self.numbers)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
        notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)
        return name

    def open(self, name, app="lab", **size):
        page = self.page(**size)
        place = f"doc/workspaces/w{next(self.numbers)}/tree" if app == "lab" else "notebooks"
        page.goto(f"{self.url}/{place}/{name}?token={self.token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext"
            "?.session?.kernel?.status === 'idle'"
        )
        return page

    def run(self, *sources, **options):
        """Open a notebook of these cells, and run them all."""
        page = self.open(self.write(*sources), **options)
        command(page, "notebook:run-all-cells")
        return page

    def close(self):
        """Close every page and stop its kernel."""
        for context in self.browser.contexts:
            for page in context.pages:
                page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
            context.close()


def command(page, name, **arguments):
    page.evaluate(
        "async ([n, a]) => { await jupyterapp.commands.execute(n, a) }", [name, arguments]
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port, process):
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert process.poll() is None, "the server stopped"
        time.sleep(0.1)
    raise TimeoutError("the server did not start")


SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@contextmanager
def jupyter():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, port, token = Path(scratch), free_port(), secrets.token_hex()
        for name, settings in SETTINGS.items():
            path = (
                folder / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            )
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(settings))
        private = (
            "JUPYTERLAB_SETTINGS_DIR",
            "JUPYTERLAB_WORKSPACES_DIR",
            "JUPYTER_CONFIG_DIR",
            "JUPYTER_DATA_DIR",
            "IPYTHONDIR",
        )
        options = [
            *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
            *(f"--IdentityProvider.token={token}", f"--ServerApp.root_dir={folder}"),
            *("--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"),
            "--JupyterNotebookApp.expose_app_in_browser=True",
        ]
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            env=os.environ | {name: str(folder / name) for name in private},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            wait_for_port(port, server)
            with playwright.chromium.launch(executable_path=BROWSER, args=QUIET) as browser:
                yield Jupyter(browser, folder, port, token)
        finally:
            server.terminate()
            server.wait()
