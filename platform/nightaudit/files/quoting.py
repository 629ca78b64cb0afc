"""Tells quotes that enclose a field from quotes that someone typed into a name.

A CSV parser takes `"Bob|Smith` for the start of a quoted field and swallows every row up to the next quote.
"""

import re

PADDING = re.compile(rb" *")


def settle_quotes(text: bytes, separator: bytes, columns: int) -> tuple[bytes, list[int]]:
    """Strictly quoted text, and the lines (counted from 0) that continue a field from the line before.

    `text` ends with a line feed. Python sees only the odd fields: one match passes over all the rest.
    """
    ends = re.escape(separator) + rb"\n"
    ordinary = re.compile(rb'(?:[^"]++|(?<=[^ %b])"|(?<! )"(?:[^"\n]++|"")*+"(?= *+[%b]))*+' % (ends, ends))
    enclosed = re.compile(rb'"(?:[^"]++|"")*+"(?= *+[%b])' % ends)
    rest_of_field = re.compile(rb"[^%b]*+" % ends)

    parts: list[bytes] = []
    continued: list[int] = []
    done = line = 0
    while (quote := _end_of(ordinary, text, done)) < len(text):
        start = max(done, text.rfind(separator, done, quote) + 1, text.rfind(b"\n", done, quote) + 1)
        line += text.count(b"\n", done, start)
        parts.append(text[done:start])
        match = enclosed.match(text, quote) if _end_of(PADDING, text, start) == quote else None
        if match and not _holds_rows(match[0], separator, columns):
            breaks = match[0].count(b"\n")
            continued.extend(range(line + 1, line + 1 + breaks))
            line += breaks
            parts.append(match[0])
            done = match.end()
        else:
            done = _end_of(rest_of_field, text, quote)
            parts.append(_as_typed(text[start:done].strip()))
    return b"".join([*parts, text[done:]]), continued


def _end_of(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _holds_rows(field: bytes, separator: bytes, columns: int) -> bool:
    """Two stray quotes on different lines look like one long field, with a row's worth of separators."""
    return b"\n" in field and field.count(separator) >= max(columns - 1, 1)


def _as_typed(field: bytes) -> bytes:
    if len(field) > 1 and field.startswith(b'"') and field.endswith(b'"'):
        field = field[1:-1]
    return b'"%b"' % field.replace(b'"', b'""')
