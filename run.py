"""Set up `.venv` and run a task in it: `python3 run.py TASK [arguments for the task]`."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
AS_ROOT = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []

# Each task's dependency group in pyproject.toml, and the modules that it runs.
TASKS = {
    "lab": (
        "notebook",
        [["jupyterlab", "--notebook-dir=.", "notebooks/1_quick_start.ipynb", *AS_ROOT]],
    ),
    "test": ("test", [["pytest"]]),
    "lint": ("lint", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]),
    "bench": ("bench", [["benchmarks"]]),
}


def run(*module: str) -> None:
    """Run a module in the environment, and stop if it fails."""
    path = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if code := subprocess.call([PYTHON, "-m", *module], cwd=ROOT, env={**os.environ, "PATH": path}):
        sys.exit(code)


def install(group: str) -> None:
    """Install pdsplit and a dependency group, unless nothing has changed since last time."""
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"{group}-{wanted[:12]}.installed"
    if not stamp.exists():
        print(f"Installing pdsplit and its {group} dependencies into .venv ...", flush=True)
        run("pip", "install", "--quiet", "pip>=25.1")
        run("pip", "install", "--quiet", "--editable", ".", "--group", group)
        stamp.touch()


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python meets first
        sys.exit("pdsplit needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(f"usage: python3 run.py {{{','.join(TASKS)}}} [arguments]")
    group, modules = TASKS[sys.argv[1]]
    install(group)
    for module in modules:
        run(*module, *sys.argv[2:])
