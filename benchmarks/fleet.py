"""Many wearables that send real recordings to a service, and note what it acknowledges."""

import asyncio
import json
import random
import sys
import time
from collections import deque
from datetime import datetime
from pathlib import Path

import numpy as np
from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion

import harken
from harken.data.units import Kind

sys.path.append(str(Path(__file__).parents[1] / "tests"))

RATE_HZ = 50


def _seconds(recording):
    """Its acceleration at 50 Hz, as the JSON of each second."""
    samples = next(s for s in recording.streams if s.kind is Kind.ACCELERATION)[:]
    time_s = np.arange(samples.time_s[0], samples.time_s[-1], 1 / RATE_HZ)
    values = np.column_stack([np.interp(time_s, samples.time_s, axis) for axis in samples.values.T])
    whole = values[: len(values) // RATE_HZ * RATE_HZ].round(3).reshape(-1, RATE_HZ, 3)
    return [json.dumps(second.tolist(), separators=(",", ":")).encode() for second in whole]


def real_seconds():
    """Daily life from UCI HAPT, and falls from SisFall that the detector finds in a file."""
    daily = [
        s for item in harken.load_dataset("uci-hapt").items[:12] for s in _seconds(item.recording)
    ]
    falls = []
    for item in [item for item in harken.load_dataset("sisfall") if item.episodes.falls][::17]:
        found = harken.predict("waist", item.recording).episodes.falls
        if len(found) == 1 and found[0].confidence > 0.9:
            after_s = found[0].start_s - item.recording.start_s
            if 4.5 < after_s < len(seconds := _seconds(item.recording)) - 4.5:
                falls.append((after_s, seconds))
    return daily, falls


def config_of(numbers, inbox):
    homes = {
        f"h{n}": {
            "timezone": "UTC",
            "notify": ["family"],
            "alerts": {"repeat_min": 600},
            "devices": {"belt": {"kind": "wearable", "token": token_of(n)}},
        }
        for n in numbers
    }
    return {"contacts": inbox.contacts("family"), "homes": homes}


def token_of(number):
    return f"the-token-of-wearable-{number}"


class Wearable:
    def __init__(self, number, start_s, daily):
        self.number, self.start_s, self._daily = number, start_s, daily
        self._first, self._script = random.randrange(len(daily)), deque()
        self.count, self.fell_at = 0, -99
        #: The seconds that were acknowledged, and the times of its impacts.
        self.acknowledged, self.impacts_s = [], []
        #: When each second was handed to the network.
        self.sent_s = []

    def fall(self, after_s, seconds):
        self.impacts_s.append(self.start_s + self.count + after_s)
        self._script += seconds
        self.fell_at = self.count

    def next_message(self):
        daily = self._daily[(self._first + self.count) % len(self._daily)]
        rows = self._script.popleft() if self._script else daily
        head = b'{"time":%.3f,"rate_hz":%d,"acc":' % (self.start_s + self.count, RATE_HZ)
        self.count += 1
        self.sent_s.append(time.time())
        return self.count - 1, head + rows + b"}"


class HttpLink:
    """One connection for each wearable, which keeps a message until it has been taken."""

    def __init__(self, ports, wearable):
        self._ports, self._wearable, self.waiting = deque(ports), wearable, deque()
        self._news = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    def send(self, second, payload):
        self.waiting.append((second, payload))
        self._news.set()

    async def _run(self):
        while True:
            try:
                reader, writer = await asyncio.open_connection("127.0.0.1", self._ports[0])
                try:
                    await self._talk(reader, writer)
                finally:
                    writer.close()
            except (OSError, asyncio.IncompleteReadError):
                self._ports.rotate()
                await asyncio.sleep(0.3)

    async def _talk(self, reader, writer):
        head = "POST /api/readings HTTP/1.1\r\nHost: harken\r\nAuthorization: Bearer "
        head = f"{head}{token_of(self._wearable.number)}\r\nContent-Length: %d\r\n\r\n".encode()
        tried = 0
        while True:
            if tried >= len(self.waiting):
                await self._news.wait()
                self._news.clear()
                tried = 0
                continue
            # A message that was refused does not hold up the newest.
            second, payload = entry = self.waiting[-1 if tried else 0]
            writer.write(head % len(payload) + payload)
            answer = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(answer.split(b"content-length: ")[1].split()[0]))
            if answer.startswith(b"HTTP/1.1 200"):
                self.waiting.remove(entry)
                self._wearable.acknowledged.append(second)
            else:
                tried = len(self.waiting) if tried else 1


class MqttHub:
    """One connection to the broker for all its wearables."""

    def __init__(self, port, qos):
        self._client, self._qos = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5), qos
        self._client.reconnect_delay_set(1, 1)
        self._client.max_inflight_messages_set(0 if qos == 0 else 20)
        self._client.connect("127.0.0.1", port)
        self._client.loop_start()
        self._sent = []

    def link(self, wearable):
        def send(second, payload):
            topic = f"harken/h{wearable.number}/devices/belt"
            self._sent.append((wearable, second, self._client.publish(topic, payload, self._qos)))

        return send

    def close(self):
        """At QoS 0 nothing is acknowledged, so all that was sent counts."""
        give_up_s = time.monotonic() + 30
        for wearable, second, receipt in self._sent:
            receipt.rc = 0
            if self._qos:
                receipt.wait_for_publish(max(give_up_s - time.monotonic(), 0.001))
            if not self._qos or receipt.is_published():
                wearable.acknowledged.append(second)
        self._client.disconnect()
        self._client.loop_stop()


async def send_until(is_done, wearables, sends, falls, falls_a_second):
    """Each sends a second as it ends. They start evenly spread over one second."""
    owed = 0.0
    while not is_done():
        owed += falls_a_second
        for _ in range(int(owed)):
            if rested := [each for each in wearables if each.count - each.fell_at > 45]:
                random.choice(rested).fall(*random.choice(falls))
        owed %= 1
        await _send_a_second(wearables, sends)
    for _ in range(max(len(seconds) for _, seconds in falls)):
        await _send_a_second(wearables, sends)


async def _send_a_second(wearables, sends):
    for wearable, send in zip(wearables, sends, strict=True):
        if (wait_s := wearable.start_s + wearable.count + 1 - time.time()) > 0.002:
            await asyncio.sleep(wait_s)
        send(*wearable.next_message())
    await asyncio.sleep(0)


def new_wearables(count, daily):
    start_s = time.time() + 1
    return [Wearable(n, round(start_s + n / count, 3), daily) for n in range(count)]


def alerts_for(wearable, impact_s, alerts):
    """Those of `alerts`, from the API, that are about this fall."""
    return [
        alert
        for alert in alerts
        if alert["home"] == f"h{wearable.number}"
        and "fall" in alert["kind"]
        and abs(datetime.fromisoformat(alert["since"]).timestamp() - impact_s) < 2
    ]
