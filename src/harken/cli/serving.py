"""The commands of the live service."""

import logging
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import harken
from harken.cli.options import READING, takes
from harken.cli.terminal import say, show, working
from harken.data.errors import HarkenError
from harken.data.extras import require_extra


def serve(
    path: Annotated[Path, Argument(metavar="CONFIG.toml", help="The homes, and whom to notify.")],
    init: Annotated[
        bool, Option("--init", help="Write this config, and its secrets beside it.")
    ] = False,
    notify_url: Annotated[
        str | None,
        Option("--notify", metavar="URL", help="With --init: an Apprise address for alerts."),
    ] = None,
    test_alert: Annotated[
        bool, Option("--test-alert", help="Send a test to every contact, and stop.")
    ] = False,
) -> None:
    """Watch homes live, and raise alerts until someone answers."""
    require_extra("serve", "fastapi")
    if notify_url and not init:
        raise HarkenError("--notify goes with --init.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("harken").setLevel(logging.INFO)
    # Its messages may hold an address, which is a secret.
    logging.getLogger("apprise").setLevel(logging.WARNING if test_alert else logging.CRITICAL)
    if init:
        _write_config(path, notify_url)
    if test_alert:
        _test_contacts(path)
    if not (init or test_alert):
        from harken.monitor.serving import serve

        raise typer.Exit(0 if serve(path) else 1)


def _write_config(path: Path, notify_url: str | None) -> None:
    from harken.monitor.config.loading import secrets_file
    from harken.monitor.config.starter import write_starter

    password = write_starter(path, notify_url)
    show(f"Wrote {path}, and its tokens to {secrets_file(path)}.")
    show(f"Sign in to the dashboard as owner, with the password {password}")
    show("Note it now, as only its hash is kept.")
    if not notify_url:
        show(f"Alerts reach nobody until you set HARKEN_FAMILY_URL in {secrets_file(path)}.")
    show(f"Try the contacts with: harken serve --test-alert {path}")


def _test_contacts(path: Path) -> None:
    from harken.monitor.alerts.sending import LOCAL_LOG, send
    from harken.monitor.config.loading import load_config

    config, has_failed = load_config(path), False
    body = f"This is a test. Alerts will reach you like this, with a link to {config.url}"
    for name, contact in config.contacts.items():
        for number, secret in enumerate(contact.urls, 1):
            url = secret.get_secret_value()
            outcome = "sent" if send(url, "Harken: Test", body, urgent=True) else "FAILED"
            outcome = (
                "only this computer's log, which nobody reads" if url == LOCAL_LOG else outcome
            )
            show(f"{name}, address {number} ({url.partition(':')[0]}): {outcome}")
            has_failed |= outcome != "sent"
    raise typer.Exit(has_failed)


def password() -> None:
    """Ask for a dashboard user's password, and print its hash for the config."""
    require_extra("serve", "fastapi")
    from harken.monitor.config.passwords import hash_of

    show(hash_of(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)))


@takes(READING)
def replay(
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A worn device's recording, or a home's events.")
    ],
    address: Annotated[
        str,
        Option("--to", metavar="URL", help="The service, or an MQTT broker with a device's topic."),
    ],
    speed: Annotated[float, Option(metavar="N", help="Times as fast as it was recorded.")] = 1.0,
    token: Annotated[
        str | None, Option(envvar="HARKEN_TOKEN", metavar="TEXT", help="The device's, for HTTP.")
    ] = None,
    **reading: Any,
) -> None:
    """Play a recording into a running service, as if it were happening now."""
    require_extra("serve", "fastapi")
    from harken.monitor.replay import replay
    from harken.monitor.senders import sender_to

    with working():
        recording = harken.read(source, **reading)
        with closing(sender_to(address, token)) as sender:
            count = replay(recording, sender, speed)
    say(f"{recording.name}: {count:,} messages were taken.")
