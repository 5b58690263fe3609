"""A first config that works, and its secrets."""

import json
import os
import secrets
from pathlib import Path

from tzlocal import get_localzone_name

from harken.data.errors import HarkenError
from harken.monitor.alerts.sending import LOCAL_LOG, is_deliverable
from harken.monitor.config.loading import secrets_file
from harken.monitor.config.passwords import hash_of, new_password


def write_starter(path: Path, notify_url: str | None = None) -> str:
    """Gives the password of its user, `owner`."""
    if path.suffix != ".toml":
        raise HarkenError(f"{path}: give a name that ends in .toml.")
    if existing := [each for each in (path, secrets_file(path)) if each.exists()]:
        raise HarkenError(f"{existing[0]} is there already, and would be lost. Name another file.")
    if notify_url and not (is_deliverable(notify_url) and notify_url.isprintable()):
        raise HarkenError("--notify is no address that Apprise takes, such as ntfys://HOST/TOPIC.")
    password = new_password()
    lines = {
        "HARKEN_FAMILY_URL": (notify_url or LOCAL_LOG).replace("'", "%27"),
        "HARKEN_OWNER_PASSWORD_HASH": hash_of(password),
        "HARKEN_OWNER_TOKEN": secrets.token_hex(24),
        "HARKEN_PHONE_TOKEN": secrets.token_hex(24),
    }
    descriptor = os.open(secrets_file(path), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.writelines(f"{name}='{value}'\n" for name, value in lines.items())
    template = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    facts = {
        "name": f"harken-{secrets.token_hex(3)}",
        "database": json.dumps(path.with_suffix(".db").name, ensure_ascii=False),
        "timezone": get_localzone_name() or "UTC",
    }
    path.write_text(template % facts, encoding="utf-8")
    return password
