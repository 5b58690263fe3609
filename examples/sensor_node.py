"""A wearable in MicroPython: an ESP32 with an MPU-6050. It has not been run on a board.

Save it as main.py. Its device in the config needs `acc_unit = "mg"`.
"""

import asyncio
import json
import struct
import time

import network
from machine import I2C, Pin

WIFI = "the network's name", "its password"
HOST, PORT, TOKEN = "192.168.1.10", 8470, "the device's token"
RATE_HZ, SENSOR = 50, 0x68
#: What fits in memory while the service is out of reach.
MOST_SECONDS = 120

bus = I2C(0, scl=Pin(22), sda=Pin(21))
unsent = []


async def keep_sampling():
    bus.writeto_mem(SENSOR, 0x6B, b"\x00")  # Wake up.
    bus.writeto_mem(SENSOR, 0x1A, b"\x04")  # Filter above 21 Hz.
    bus.writeto_mem(SENSOR, 0x1C, b"\x18")  # Up to 16 g, as a fall would clip at 2.
    second, due_ms = 0, time.ticks_ms()
    while True:
        raw = bytearray()
        for _ in range(RATE_HZ):
            due_ms = time.ticks_add(due_ms, 1000 // RATE_HZ)
            await asyncio.sleep_ms(max(time.ticks_diff(due_ms, time.ticks_ms()), 0))
            raw += bus.readfrom_mem(SENSOR, 0x3B, 6)
        unsent.append((second, raw))
        del unsent[:-MOST_SECONDS]
        second += 1


def message_of(second, raw):
    """Its time counts from the start, and the service finds the date."""
    rows = [struct.unpack_from(">hhh", raw, at) for at in range(0, len(raw), 6)]
    acc_mg = [[count * 1000 // 2048 for count in row] for row in rows]
    return json.dumps({"time": second, "rate_hz": RATE_HZ, "acc": acc_mg})


async def is_done_with(body):
    """429 and 503 ask for the message again."""
    reader, writer = await asyncio.open_connection(HOST, PORT)
    try:
        head = f"POST /api/readings HTTP/1.0\r\nAuthorization: Bearer {TOKEN}\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        await writer.drain()
        return (await reader.readline())[9:12] in (b"200", b"422")
    finally:
        writer.close()
        await writer.wait_closed()


async def keep_sending():
    while True:
        try:
            while unsent:
                oldest = unsent[0]
                if not await asyncio.wait_for(is_done_with(message_of(*oldest)), 5):
                    break
                if unsent[0] is oldest:
                    unsent.pop(0)
        except (OSError, asyncio.TimeoutError):  # noqa: UP041
            pass
        await asyncio.sleep_ms(100)


async def main():
    wifi = network.WLAN(network.STA_IF)
    wifi.active(True)
    wifi.connect(*WIFI)
    await asyncio.gather(keep_sampling(), keep_sending())


asyncio.run(main())
