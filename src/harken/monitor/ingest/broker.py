"""The connection to the MQTT broker. A message is acknowledged once it is on disk."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from pydantic import AnyUrl

from harken.monitor.config.schema import Config
from harken.monitor.store.journal import MOST_WAITING, Journal, Write

log = logging.getLogger(__name__)

#: From what follows the prefix, the payload and whether it was retained, to what must be stored.
Handler = Callable[[str, bytes, bool], list[Write]]

_KEEPALIVE_S, _SESSION_S = 20, 7 * 86_400
#: Falls are still watched while storage is away, until the broker waits for this many answers.
_MOST_UNANSWERED = 65_535


def new_client(
    url: AnyUrl, login: tuple[str | None, str | None], ca_file: object = None, **options: Any
) -> tuple[Client, str, int]:
    """With its host and port."""
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5, **options)
    client.username_pw_set(*login)
    client.reconnect_delay_set(1, 5)
    if is_secure := url.scheme == "mqtts":
        client.tls_set(str(ca_file) if ca_file else None)
    return client, str(url.host).strip("[]"), url.port or (8883 if is_secure else 1883)


def status_topic(config: Config) -> str:
    return f"harken-service/{config.name}/status"


class Broker:
    def __init__(self, config: Config, journal: Journal, on_change: Callable[[bool], None]) -> None:
        """`on_change` is told whether messages can come."""
        assert config.mqtt
        mqtt, self._journal, self._on_change = config.mqtt, journal, on_change
        login = mqtt.username, mqtt.password.get_secret_value() if mqtt.password else None
        self._client, *self._address = new_client(
            mqtt.url, login, mqtt.ca_file, client_id=config.name, manual_ack=True
        )
        self._status_topic = status_topic(config)
        self._filters: list[str] = []
        self._handlers: dict[str, Handler] = {}
        #: Counts connections. An answer to a message of an earlier one would hit another message.
        self._connection, self._has_complained = 0, False

    def listen(self, prefix: str, rest: str, handler: Handler) -> None:
        """`rest` may hold wildcards, or be empty."""
        self._filters.append(f"{prefix}/{rest}" if rest else prefix)
        self._handlers[prefix] = handler

    def publish(self, topic: str, payload: str) -> None:
        """For a state, which is retained, and told anew after each connection."""
        self._client.publish(topic, payload, retain=True)

    def start(self) -> None:
        client, session = self._client, Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        session.SessionExpiryInterval, session.ReceiveMaximum = _SESSION_S, _MOST_UNANSWERED
        client.on_connect, client.on_subscribe = self._on_connect, self._on_subscribe
        client.on_disconnect = client.on_connect_fail = self._on_loss
        client.on_message = self._on_message
        client.will_set(self._status_topic, "offline", qos=1, retain=True)
        host, port = self._address
        client.connect_async(host, port, _KEEPALIVE_S, clean_start=False, properties=session)  # type: ignore[arg-type]
        client.loop_start()

    def stop(self) -> None:
        self._has_complained = True
        self._client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        self._client.loop_stop()

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        self._connection += 1
        if reason.is_failure:
            self._complain(f"refuses the connection: {reason}")
        else:
            client.subscribe([(each, 1) for each in self._filters or [self._status_topic]])

    def _on_subscribe(
        self, _: Client, __: Any, ___: int, reasons: list[ReasonCode], ____: Any
    ) -> None:
        if refused := [f for f, r in zip(self._filters, reasons, strict=False) if r.is_failure]:
            self._complain(f"refuses the topic {refused[0]}")
            return
        log.info("Connected to the MQTT broker")
        self._has_complained = False
        self.publish(self._status_topic, "online")
        self._on_change(True)

    def _on_loss(self, *_: Any) -> None:
        self._connection += 1
        self._on_change(False)
        self._complain("cannot be reached")

    def _complain(self, what: str) -> None:
        if not self._has_complained:
            log.error("The MQTT broker %s", what)
        self._has_complained = True

    def _on_message(self, _: Client, __: Any, message: MQTTMessage) -> None:
        writes: list[Write] = []
        try:
            writes = self._handle(message)
        except Exception:
            log.exception("Skipped a message")
        if message.qos:
            self._journal.write(writes, partial(self._answer, self._connection, message.mid))
        elif writes and len(self._journal) < MOST_WAITING:
            self._journal.write(writes)

    def _handle(self, message: MQTTMessage) -> list[Write]:
        prefix = topic = message.topic
        while prefix and prefix not in self._handlers:
            prefix = prefix.rpartition("/")[0]
        # The session may still hold topics of an earlier config.
        if not prefix:
            return []
        return self._handlers[prefix](
            topic[len(prefix) + 1 :], bytes(message.payload), message.retain
        )

    def _answer(self, connection: int, message_id: int) -> None:
        if connection == self._connection:
            self._client.ack(message_id, 1)
