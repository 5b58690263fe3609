"""Sending messages to a service as a device should: again, until each is taken."""

import time
from typing import Protocol
from urllib.parse import unquote

import httpx
from paho.mqtt.enums import MQTTErrorCode
from pydantic import AnyUrl, ValidationError

from harken.data.errors import HarkenError
from harken.monitor.ingest.broker import new_client

#: Once it has been reached, a service may be away for this long.
_PATIENCE_S = 120.0
_CONNECTING_S = 5.0


class Sender(Protocol):
    def send(self, payload: bytes) -> None: ...

    def close(self) -> None: ...


def sender_to(address: str, token: str | None) -> Sender:
    try:
        url = AnyUrl(address)
    except ValidationError:
        url = None
    if url and url.host and url.scheme in {"http", "https"}:
        return _HttpSender(url, token)
    if url and url.host and url.scheme in {"mqtt", "mqtts"} and (url.path or "").strip("/"):
        return _MqttSender(url)
    raise HarkenError(
        "--to takes an address such as http://127.0.0.1:8470 or "
        "mqtt://127.0.0.1/harken/home/devices/phone."
    )


class _HttpSender:
    def __init__(self, url: AnyUrl, token: str | None) -> None:
        self._url = httpx.URL(str(url))
        if self._url.path == "/":
            self._url = self._url.copy_with(path="/api/readings")
        if token and not (token.isascii() and token.isprintable()):
            raise HarkenError("That is no device's token.")
        self._client = httpx.Client(headers={"Authorization": f"Bearer {token}"} if token else {})
        self._patience_s = 0.0

    def send(self, payload: bytes) -> None:
        give_up_s = time.monotonic() + self._patience_s
        while True:
            try:
                response = self._client.post(self._url, content=payload)
            except httpx.TransportError as error:
                if time.monotonic() > give_up_s:
                    raise HarkenError(f"{self._url.host} cannot be reached: {error}.") from None
            else:
                self._patience_s = _PATIENCE_S
                if response.status_code not in {429, 503}:
                    break
            time.sleep(0.5)
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise HarkenError("The service needs the device's token: set HARKEN_TOKEN or --token.")
        if not response.is_success:
            raise HarkenError(f"The service answers {response.status_code}: {response.text:.200}")

    def close(self) -> None:
        self._client.close()


class _MqttSender:
    def __init__(self, url: AnyUrl) -> None:
        self._topic = unquote(url.path or "").strip("/")
        if set(self._topic) & set("+#"):
            raise HarkenError("--to: a topic to send to takes no + or #.")
        user, password = (each and unquote(each) for each in (url.username, url.password))
        self._client, host, port = new_client(url, (user, password))
        self._client.connect_async(host, port)
        self._client.loop_start()
        self._refusals: list[str] = []
        self._client.on_publish = lambda *said: self._refusals.extend(
            [str(said[3])] * said[3].is_failure
        )
        give_up_s = time.monotonic() + _CONNECTING_S
        while not self._client.is_connected():
            if time.monotonic() > give_up_s:
                self.close()
                raise HarkenError(f"The broker at {host} cannot be reached, or refuses this user.")
            time.sleep(0.02)

    def send(self, payload: bytes) -> None:
        sent = self._client.publish(self._topic, payload, qos=1)
        # Without a connection paho keeps the message, but will not let anyone wait for it.
        sent.rc = MQTTErrorCode.MQTT_ERR_SUCCESS
        sent.wait_for_publish(_PATIENCE_S)
        if self._refusals or not sent.is_published():
            raise HarkenError(
                f"The broker has not taken a message: {[*self._refusals, 'no answer'][0]}."
            )

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()
