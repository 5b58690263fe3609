"""The service as a process: waiting for its turn, listening, and stopping."""

import gc
import logging
import signal
import socket
import ssl
import threading
import time
from contextlib import closing
from pathlib import Path

import uvicorn
from sqlalchemy import Connection
from sqlalchemy.exc import DatabaseError, OperationalError

from harken.data.errors import HarkenError
from harken.monitor.config.loading import load_config, refuse
from harken.monitor.config.schema import Config
from harken.monitor.service import Service, camera_feeds, claims_of
from harken.monitor.store.database import Database, TakenError, cause_of
from harken.monitor.watching.plan import plan_homes
from harken.monitor.watching.warm_up import warm_up
from harken.monitor.web.app import new_app

log = logging.getLogger(__name__)

#: After an outage of the database, the process that was serving gets this long to come back.
_PRECEDENCE_S = 10.0


def serve(path: Path) -> bool:
    """Runs until it is told to stop. False if it stopped by itself, and should be started anew."""
    config = load_config(path)
    plans = plan_homes(config, path)
    cameras = camera_feeds(config, plans, path)
    _check_tls(config, path)
    warm_up(plans.values())
    for name in config.contacts_without_address:
        log.warning("Alerts for %s only go to this computer's log. Give a real address.", name)
    with closing(Database(config.service.database.get_secret_value(), path.parent)) as database:
        try:
            connection = _take_turn(config, database)
            database.migrate(connection)
            service = Service(config, plans, database, connection)
        except DatabaseError as error:
            refuse(path, [("service.database", cause_of(error))])
        with closing(connection), _listening(config, path) as listener:
            service.start(cameras)
            try:
                _answer_requests(service, listener)
            finally:
                service.stop()
    return not (service.has_failed or service.journal.superseded)


def _check_tls(config: Config, path: Path) -> None:
    """A standby must not learn of a bad file only when it is needed."""
    certificate, key = config.service.tls_certificate, config.service.tls_key
    place = "service.tls_certificate"
    try:
        if certificate:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, "")
        place = "mqtt.ca_file"
        if config.mqtt and config.mqtt.ca_file:
            ssl.create_default_context(cafile=config.mqtt.ca_file)
    except ssl.SSLError:
        refuse(path, [(place, "it is not in PEM form, or its key is locked or another's")])


def _take_turn(config: Config, database: Database) -> Connection:
    """With PostgreSQL it stands by while another process serves, or the database is away."""
    told = ""
    while True:
        try:
            return database.claim(claims_of(config))
        except (TakenError, OperationalError) as error:
            if not database.is_shared:
                raise
            is_away = isinstance(error, OperationalError)
            was_standing_by = told.startswith("Standing")
            reason = f"Waiting for the database: {cause_of(error)}" if is_away else ""
            if (reason := reason or f"Standing by. {error}") != told:
                log.warning(told := reason)
            if is_away and was_standing_by:
                database.wait_until_reachable()
                time.sleep(_PRECEDENCE_S)
        time.sleep(1)


def _listening(config: Config, path: Path) -> socket.socket:
    host, port = config.service.host, config.service.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=4096)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        refuse(path, [("service.port", f"cannot listen on {host}, port {port}: {cause}")])


def _answer_requests(service: Service, listener: socket.socket) -> None:
    own = service.config.service
    settings = uvicorn.Config(
        new_app(service),
        ssl_certfile=own.tls_certificate,
        ssl_keyfile=own.tls_key,
        log_config=None,
        # An address may hold a token.
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=[[listener]], name="web", daemon=True)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    # Models and libraries stay for good, and need not be gone through by each collection.
    gc.freeze()
    thread.start()
    log.info("Watching %d home(s), at %s", len(service.config.homes), service.config.url)
    while thread.is_alive():
        thread.join(0.2)
        server.should_exit |= service.stopping.is_set() or service.journal.superseded
    if service.journal.superseded:
        log.error("A standby has taken over, so this process stops")
    elif not server.should_exit:
        raise HarkenError("The web server has failed.")
