"""OPERA's JSON: reading it defensively, and fitting it to the declared columns."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import yaml

from nightaudit.opera.errors import CallError
from nightaudit.opera.transport import Json

NEVER_STORED = ("paymentCard", "cardNumber", "identifications", "identificationInfo", "alienInfo")
_NEVER_STORED_KEYS = [f'"{key}":'.encode() for key in NEVER_STORED]


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: Any, *keys: str) -> str | None:
    """A string or number as text. OPERA sends either for the same field."""
    value = dig(value, *keys)
    return (str(value).strip() or None) if isinstance(value, str | int | float) else None


def day(value: Any, *keys: str) -> date | None:
    try:
        return date.fromisoformat((text(value, *keys) or "")[:10])
    except ValueError:
        return None


def objects(value: Any, *keys: str) -> list[Json]:
    value = dig(value, *keys)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def listed(reply: Json, *keys: str) -> list[Json]:
    """The rows of a reply. They may be absent, but in another shape they must not pass for none."""
    value: Any = reply
    for key in keys:
        if not isinstance(value, dict):
            break
        if (value := value.get(key)) is None:
            return []
    else:
        if isinstance(value, list) and all(isinstance(each, dict) for each in value):
            return value
    raise CallError(f"the reply's {'.'.join(keys)} is not a list of objects")


def id_of_type(ids: list[Json], kind: str) -> str | None:
    """Lists of ids come in no promised order."""
    return next((text(each, "id") for each in ids if (text(each, "type") or "").lower() == kind), None)


def digest(*parts: Any) -> str:
    return blake2b(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS), digest_size=12).hexdigest()


def without_cards_and_documents(document: Json) -> Json:
    written = orjson.dumps(document)
    return _scrubbed(document) if any(key in written for key in _NEVER_STORED_KEYS) else document


def _scrubbed(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: _scrubbed(inner) if isinstance(inner, dict | list) else inner
            for key, inner in value.items()
            if key not in NEVER_STORED
        }
    return [_scrubbed(each) for each in value] if isinstance(value, list) else value


@cache
def unread_fields(table: str) -> frozenset[str]:
    listing = yaml.load(Path(__file__).with_name("unread_fields.yml").read_bytes(), Loader=yaml.CSafeLoader)
    return frozenset(listing[table].split())


def fitter(kind: pa.DataType, known: frozenset[str], drift: Counter[str], path: str = "") -> Callable:
    """A function that gives a value the declared shape, and counts in `drift` what does not fit it."""

    def retyped() -> Any:
        drift[f"{path} (retyped)"] += 1

    if pa.types.is_struct(kind):
        prefix = f"{path}." if path else ""
        fields = {field.name: fitter(field.type, known, drift, prefix + field.name) for field in kind}

        def fit_object(value: Any) -> Json | None:
            if not isinstance(value, dict):
                return None if value is None else retyped()
            fitted = {}
            for key, inner in value.items():
                if key in fields:
                    fitted[key] = fields[key](inner)
                elif key not in known:
                    drift[f"{prefix}{key[:60] if key.isidentifier() else '?'} (new)"] += 1
            return fitted

        return fit_object

    if pa.types.is_list(kind):
        fit_item = fitter(kind.value_type, known, drift, path)

        def fit_list(value: Any) -> list[Any] | None:
            if not isinstance(value, list):
                return None if value is None else retyped()
            return [fit_item(each) for each in value]

        return fit_list

    def fit_text(value: Any) -> str | None:
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, dict | list):
            retyped()
        # As JSON, a retyped value is refused by staging rather than taken for an absent one.
        return orjson.dumps(value).decode()

    return fit_text
