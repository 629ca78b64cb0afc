"""Settings that say how a user's files are written, where the files themselves cannot."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from nightaudit.config.base import Section


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is not an encoding; write it like utf-8, cp1252 or utf-16") from None
    return name


Encoding = Annotated[str, AfterValidator(_encoding)]


class Spelling(Section):
    encoding: Encoding = "utf-8"
    day_first: bool = True
    decimal_mark: Literal[".", ","] = "."
