"""Telling when two names are the same."""

import unicodedata


def name_key(name: str) -> str:
    """The same for names that differ only in case, or in how their letters are encoded."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_one_line(text: str) -> bool:
    """Unlike `str.isprintable`, it allows the joiners and spaces that many scripts need."""
    return not any(unicodedata.category(each) in {"Cc", "Cs", "Zl", "Zp"} for each in text)
