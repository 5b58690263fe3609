"""Reading the config file, with its secrets from the environment."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from dotenv import dotenv_values
from pydantic import ValidationError

from harken.data.errors import HarkenError
from harken.monitor.config.checks import Problem, problems_in
from harken.monitor.config.schema import Config, Table

_MOST_SHOWN = 5
_KEYS = sorted(
    {
        key
        for table in Table.__subclasses__()
        for each in (table, *table.__subclasses__())
        for key in each.model_fields
    }
)


def secrets_file(config_path: Path) -> Path:
    return config_path.with_suffix(".env")


def load_config(path: Path) -> Config:
    """`${NAME}` in any text comes from the environment, or else from the .env file beside it."""
    if not path.is_file():
        raise HarkenError(f"{path}: no such file. Write one with: harken serve --init {path}")
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        secrets = dotenv_values(secrets_file(path), interpolate=False, encoding="utf-8-sig")
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise HarkenError(f"{path}: not valid TOML in UTF-8 ({error}).") from None
    filled = _filled(written, {**secrets, **os.environ}, path, ())
    try:
        config = Config.model_validate(filled, context={"folder": path.parent})
    except ValidationError as error:
        refuse(path, map(_problem, error.errors(include_input=False)))
    if problems := list(problems_in(config)):
        refuse(path, problems)
    return config


def refuse(path: Path, problems: Iterable[Problem]) -> NoReturn:
    sentences = [f"{key}: {cause.rstrip('.')}." for key, cause in dict.fromkeys(problems)]
    more = [f"And {len(sentences) - _MOST_SHOWN} more."] * (len(sentences) > _MOST_SHOWN)
    raise HarkenError(" ".join([f"{path}:", *sentences[:_MOST_SHOWN], *more])) from None


def _filled(value: Any, names: Mapping[str, str | None], path: Path, key: tuple[str, ...]) -> Any:
    def secret(match: re.Match[str]) -> str:
        if not (found := names.get(match[1])):
            cause = f"set {match[1]} in the environment, or in {secrets_file(path).name}"
            refuse(path, [(".".join(key), cause)])
        return found

    if isinstance(value, dict):
        return {name: _filled(each, names, path, (*key, name)) for name, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, names, path, key) for each in value]
    return re.sub(r"\$\{(\w+)\}", secret, value) if isinstance(value, str) else value


def _problem(error: Mapping[str, Any]) -> Problem:
    parts = [str(part) for part in error["loc"] if not str(part).endswith("]")]
    if len(parts) > 4 and parts[2] == "devices":
        del parts[4]  # Pydantic puts the device's kind here.
    near = get_close_matches(parts[-1], set(_KEYS) - {parts[-1]}, 1, 0.7)
    kinds = 'kind must be "wearable", "camera" or "hub"'
    causes = {
        "extra_forbidden": "no such key here" + "".join(f"; perhaps {each}" for each in near),
        "missing": "it is needed",
        "string_pattern_mismatch": "use up to 64 letters, digits, - and _",
        "union_tag_not_found": kinds,
        "union_tag_invalid": kinds,
        "zoneinfo_str": "no such zone; give one such as Europe/Madrid",
    }
    return ".".join(parts), causes.get(error["type"], error["msg"].removeprefix("Value error, "))
