"""Delivers direct messages among 100,000 people, and then publishes the same ones through a local MQTT broker.

As in AgentSociety's own test, each message is 100 bytes. manyfolk's time covers the supervisor, the effect on each
recipient and tie, and the record in Parquet. The broker's covers only getting the bytes to one subscriber, at QoS 0.

Needs `mosquitto` and `mosquitto_sub` on PATH, and `pip install paho-mqtt`.
"""

import shutil
import socket
import subprocess
import tempfile
import time
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from paho.mqtt import client as mqtt

from manyfolk.core.calendar import Calendar
from manyfolk.engine.simulation.life import Life, ReplicateKey
from manyfolk.features.social.delivery import MESSAGE
from manyfolk.features.social.settings import SocialSettings
from manyfolk.features.social.social import Social
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

PEOPLE, STEPS, IN_A_STEP, TRIES = 100_000, 50, 10_000, 3


def through_manyfolk(folder):
    population, rows = build_population(PeopleSettings(size=PEOPLE), 1), []
    calendar, topics = Calendar(date(2023, 9, 13), 0), {"guns": "gun control"}
    life = Life(
        population.table, ReplicateKey("", 0, "baseline"), 1, calendar, topics, None, lambda _, new: rows.append(new)
    )
    life.minds.start(PEOPLE)
    social = Social(SocialSettings(supervisor={"drop": True}), population.describe, [], np.zeros(0, int))
    social.start(life)
    random = np.random.default_rng(1)
    links = np.sort(random.integers(len(social.ties.other), size=(STEPS, IN_A_STEP)))
    senders, words = np.searchsorted(social.ties.starts, links, "right") - 1, random.integers(18, size=links.shape)
    started = time.perf_counter()
    for step in zip(senders, links, words, strict=True):
        social.delivery.send(MESSAGE, *step)
    social.delivery.record()
    rows[0].write_parquet(folder / "messages.parquet", compression="lz4")
    return time.perf_counter() - started, rows[0]


def through_mqtt(folder, messages):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages 0\n")
    sent = messages.select(pl.format("people/{}", "recipient"), pl.format("{} {}", "sender", "words").str.pad_end(100))
    program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
    listen = [
        "mosquitto_sub",
        "-h",
        "127.0.0.1",
        "-p",
        str(port),
        "-t",
        "people/#",
        "-C",
        str(sent.height),
        "-W",
        "300",
    ]
    with subprocess.Popen([program, "-c", folder / "broker.conf"], stderr=subprocess.DEVNULL) as broker:
        try:
            time.sleep(1)
            with subprocess.Popen(listen, stdout=subprocess.DEVNULL) as subscriber:
                time.sleep(1)
                publisher, pairs = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2), sent.rows()
                publisher.connect("127.0.0.1", port)
                started = time.perf_counter()
                for topic, payload in pairs:
                    publisher.publish(topic, payload)
                while publisher.want_write():
                    publisher.loop(0.01)
                if subscriber.wait():
                    raise SystemExit("The subscriber did not get every message.")
                return time.perf_counter() - started
        finally:
            broker.terminate()


def main():
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(TRIES):
            seconds, messages = through_manyfolk(Path(folder))
            ours.append(messages.height / seconds)
            theirs.append(messages.height / through_mqtt(Path(folder), messages))
    ours, theirs = np.median(ours), np.median(theirs)
    print(f"messages a second: manyfolk {ours:,.0f}, MQTT {theirs:,.0f}; ratio {ours / theirs:.1f}")


if __name__ == "__main__":
    main()
