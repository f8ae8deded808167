"""Names as people type them, made safe where they are used."""

import unicodedata

from django.utils.text import slugify

from .errors import Invalid


def clean_name(name: str, what: str, longest: int = 100) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name:
        raise Invalid(f"Give the {what} a name.")
    if len(name) > longest:
        raise Invalid(f"The {what}'s name has {len(name)} characters; the limit is {longest}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise Invalid(f"The {what}'s name holds a control character. Use letters, digits, spaces and punctuation.")
    return name


def slug_for(name: str) -> str:
    return slugify(name)[:60].strip("-_")
