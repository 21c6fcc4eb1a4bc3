import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import duckdb
import psycopg
import pytest


@pytest.fixture(scope="session")
def postgres(require):
    """A connection to a new server, which listens only on a socket in its own folder."""
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    require(initdb, "PostgreSQL's initdb is not installed")
    with tempfile.TemporaryDirectory() as folder:
        owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if owner:
            shutil.chown(folder, **owner)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **owner)

        run("initdb", "-U", "tests", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-w", "-o", f"-k {folder} -h ''", "start")
        try:
            with psycopg.connect(
                host=folder, user="tests", dbname="postgres", autocommit=True
            ) as connection:
                yield connection
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def database(request):
    """A dialect, and a connection to a real engine."""
    if request.param == "postgres":
        yield request.param, request.getfixturevalue("postgres")
        return
    connection = sqlite3.connect(":memory:") if request.param == "sqlite" else duckdb.connect()
    yield request.param, connection
    connection.close()
