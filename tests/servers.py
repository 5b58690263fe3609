"""Real servers on loopback, for tests and benchmarks: the service, and all that it talks to."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import httpx

OWNER = "the-token-of-the-owner"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, patience_s=30):
    give_up_s = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < give_up_s, "waited in vain"
        time.sleep(0.05)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name):
    """Debian keeps servers off the path."""
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    return shutil.which(name, path=os.pathsep.join(folders))


def as_toml(value):
    """Tables go inline, below the top."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {as_toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def write_config(path, config):
    path.write_text("".join(f"{k} = {as_toml(v)}\n" for k, v in config.items()), encoding="utf-8")
    return path


class Received(NamedTuple):
    time_s: float
    contact: str
    title: str
    body: str

    @property
    def link(self):
        return self.body.partition("Acknowledge: ")[2]


class Inbox:
    """Stands for a notification service, and for a watchdog."""

    def __init__(self):
        self.received, self.beats_s, self.down = [], [], set()
        inbox = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if is_up := (contact := self.path[1:]) not in inbox.down:
                    message = Received(time.time(), contact, sent["title"], sent["message"])
                    inbox.received.append(message)
                self.send_response(200 if is_up else 500)
                self.end_headers()

            def do_GET(self):
                inbox.beats_s.append(time.time())
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def contacts(self, *names):
        return {name: {"urls": [f"json://127.0.0.1:{self.port}/{name}"]} for name in names}

    def titled(self, words, contact=None):
        return [m for m in self.received if words in m.title and contact in {None, m.contact}]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Process:
    """It starts in a folder of its own, and can be started again after it has been stopped."""

    process = None
    gently = signal.SIGTERM

    def _start(self, *command, **options):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, **options
            )

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def _wait_until(self, is_ready):
        wait_for(lambda: self.process.poll() is not None or is_ready(), 120)
        assert self.process.poll() is None, self.log
        return self

    def stop(self, how=None):
        self.process.send_signal(how or self.gently)
        return self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        if self.process and self.process.poll() is None:
            self.stop()


class Mosquitto(_Process):
    def __init__(self, folder, settings="allow_anonymous true"):
        self.folder, self.port = folder, free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        folder.mkdir(exist_ok=True)
        own = f"user root\nlistener {self.port} 127.0.0.1\npersistence true\n"
        (folder / "conf").write_text(f"{own}max_queued_messages 1000000\n{settings}\n")

    def start(self):
        self._start(program("mosquitto"), "-c", "conf")
        return self._wait_until(lambda: listens(self.port))


class Postgres(_Process):
    #: A fast shutdown, which does not wait for its clients.
    gently = signal.SIGINT

    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        # It refuses to run as root.
        self._as = {"user": "nobody"} if os.getuid() == 0 else {}
        if self._as:
            shutil.chown(self.folder, "nobody")
        self._start(
            program("initdb"), "-A", "trust", "-U", "harken", "-NE", "UTF8", "data", **self._as
        )
        assert self.process.wait() == 0, self.log
        self._count = 0

    def start(self):
        place = "-h", "127.0.0.1", "-p", str(self.port)
        self._start(program("postgres"), "-D", "data", *place, "-k", "", **self._as)
        asking = [program("pg_isready"), "-q", "-U", "harken", "-d", "postgres", *place]
        return self._wait_until(lambda: subprocess.run(asking).returncode == 0)

    def new_database(self):
        self._count += 1
        place, name = ("-h", "127.0.0.1", "-p", str(self.port)), f"harken{self._count}"
        subprocess.run([program("createdb"), "-U", "harken", *place, name], check=True)
        return f"postgresql://harken@127.0.0.1:{self.port}/{name}"

    def close(self):
        super().close()
        shutil.rmtree(self.folder)


class Served(_Process):
    """`harken serve` as a process of its own."""

    def __init__(self, folder, config):
        self.folder, self.port = folder, free_port()
        folder.mkdir(exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        keys = {"owner": {"token": OWNER, "homes": "all", "manage": True}} | config.get("keys", {})
        service = config.get("service", {}) | {"port": self.port}
        write_config(folder / "home.toml", config | {"service": service, "keys": keys})
        self.api = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {OWNER}"}, timeout=30
        )

    def start(self, wait=True):
        self._start(sys.executable, "-m", "harken", "serve", "home.toml")
        return self._wait_until(lambda: listens(self.port)) if wait else self

    def get(self, path, **parameters):
        return self.api.get(path, params=parameters).raise_for_status().json()

    def metrics(self, *names):
        lines = self.api.get("/metrics").text.splitlines()
        return [sum(float(x.split()[-1]) for x in lines if x.startswith(name)) for name in names]

    def close(self):
        super().close()
        self.api.close()
