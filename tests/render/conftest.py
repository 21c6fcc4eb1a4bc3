import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb
import psycopg
import pymysql
import pytest

from tests.render.engines import Spark, Sql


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


@pytest.fixture(scope="session")
def mysql(require):
    """The same for MariaDB, with the default collation, which ignores case and accents."""
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    require(server, "MariaDB's mariadbd is not installed")
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        options = [f"--datadir={folder}", f"--socket={socket}", "--skip-networking"]
        options += ["--skip-grant-tables", *["--user=root"] * (os.geteuid() == 0)]
        process = subprocess.Popen([server, "--no-defaults", *options], stderr=subprocess.DEVNULL)
        try:
            while process.poll() is None and not socket.exists():
                time.sleep(0.1)
            with pymysql.connect(unix_socket=str(socket), autocommit=True) as connection:
                connection.query("CREATE DATABASE tests CHARACTER SET utf8mb4")
                connection.select_db("tests")
                yield connection
        finally:
            process.kill()
            process.wait()


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mysql", "spark"])
def database(request):
    """A real engine."""
    dialect = request.param
    if dialect == "spark":
        yield Spark(request.getfixturevalue(dialect))
    elif dialect in ("postgres", "mysql"):
        yield Sql(dialect, request.getfixturevalue(dialect))
    else:
        connection = sqlite3.connect(":memory:") if dialect == "sqlite" else duckdb.connect()
        yield Sql(dialect, connection)
        connection.close()
