"""Small repositories, servers on this machine, and work for the pool's tests."""

import json
import os
import subprocess
import sys
import threading
import time
from base64 import b64encode
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PLAIN = "select cast(null as int64) as a\n"
CONVERTED = "select cast(null as bigint) as a\n"
HARD = "select st_area(a) as b from t\n"
PROFILE = "a: {target: dev, outputs: {dev: {type: bigquery, project: acme, dataset: a}}}\n"
BRANCH = "bq2lh/lakehouse"


def project(folder, *models, **files):
    from tests.changes.toy import Folder

    sql = {f"models/m{number}.sql": text for number, text in enumerate(models or [PLAIN])}
    return Folder(
        Path(folder).resolve(),
        {"dbt_project.yml": "name: a\nprofile: a\n", "profiles.yml": PROFILE, **sql, **files},
    )


def repository(folder, *models, **files):
    made = project(folder, *models, **files)
    made.commit()
    return made


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True)
    return done.stdout.decode().strip()


def batch(bq2lh, *arguments, out="out"):
    """Give the exit status, each result by its source, and stderr."""
    status, text, err = bq2lh("batch", "--out", out, "--format", "json", *arguments)
    return status, {each["source"]: each for each in json.loads(text)["repositories"]}, err


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/hangs"):
            self.server.reached.set()
            self.rfile.read()
            self.server.dropped.set()
        elif self.headers["Authorization"] == f"Basic {b64encode(self.server.login).decode()}":
            super().do_GET()
        else:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="test"')
            self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, login=b""):
    """Serve a folder to those who log in. A request for /hangs is never answered."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=str(folder)))
    server.login, server.reached, server.dropped = login, threading.Event(), threading.Event()
    server.host = f"127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def act(what):
    if what == "die":
        sys.exit(3)
    hoard = []
    while what == "grow" and len(hoard) < 100:
        hoard.append(b"x" * 20_000_000)
        time.sleep(0.01)
    return os.getpid()
