"""Writes the data dictionary from the declarations: `python -m nightaudit.models.dictionary FILE`."""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from nightaudit.models.checks import checks_of
from nightaudit.models.project import is_model
from nightaudit.tables import Table, declaration_files, declaration_of, declared

INTRODUCTION = """# Data dictionary

Generated from the declarations in `dbt_like_sql/` by `make docs`. `money` is `decimal(18,4)` and timestamps are UTC.
Erasure empties the columns marked personal. [What the numbers mean](numbers.md) has the rules behind them.
"""
# What analysts query comes first. Steps on the way there are listed without their columns.
FIRST = ("reports", "processed", "clean", "hotels")
STEPS = ("staging", "legacy_merge", "settings")


def _line(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _entry(table: Table) -> Iterator[str]:
    yield f"\n### {table.name}\n\n{_line(table.description)}\n"
    facts = {"Key": table.key, "Partitioned by": table.slice}
    if told := [f"{fact}: `{'`, `'.join(names)}`." for fact, names in facts.items() if names]:
        yield " ".join(told) + "\n"
    parent = declaration_of(table.name).columns_from
    inherited = declared(parent).columns if parent and parent.partition(".")[0] not in STEPS else ()
    if inherited:
        yield f"It has the columns of [{parent}](#{str(parent).replace('.', '')}), and these:\n"
    yield "| Column | Type | Meaning |\n|---|---|---|"
    for each in table.columns:
        if each not in inherited:
            kind = "nested" if "struct" in each.type else each.type
            yield f"| `{each.name}` | {kind}{', personal' * each.personal} | {_line(each.description)} |"
    if table.tests and is_model(table.name):
        yield "\nChecks:\n"
        for check in checks_of(table):
            yield f"- `{check.name}` ({check.severity}). {_line(check.description)}".rstrip()


def dictionary() -> str:
    def order(name: str) -> tuple[bool, int, str]:
        namespace = name.partition(".")[0]
        return namespace in STEPS, (*FIRST, namespace).index(namespace), name

    lines = [INTRODUCTION.rstrip()]
    for namespace, names in groupby(sorted(declaration_files(), key=order), lambda name: name.partition(".")[0]):
        lines.append(f"\n## {namespace}")
        if namespace in STEPS:
            lines += ["", *(f"- `{name}`: {_line(declared(name).description)}" for name in names)]
        else:
            lines += [line for name in names for line in _entry(declared(name))]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(dictionary(), encoding="utf-8")
