"""Values as people write them, shared with the test that compares the two engines."""

from nightaudit.files import parsing
from nightaudit.models.templates import literal

DATES = [
    *("2025-03-04", "2025/3/4", "20250304", "04/03/2025", "4.3.25", "04-03-2025 23:59", "45720"),
    *("04-MAR-25", "4th March 2025", "Tue, 4 Mar 2025", "March 4, 2025", "2025-03-04T23:00:00Z"),
]
NOT_DATES = ["2025-02-30", "03/25/2025", "2025", "infinity", "4 March", "04/03/202", "2025-03-04 or so", None]
TIMES = [
    *(
        "2025-07-04 13:30:00",
        "2025-07-04T13:30:00",
        "04/07/2025 13:30",
        "4 Jul 2025 1:30 pm",
        "20250704133000",
    ),
    *("2025-07-04T12:30:00.000Z", "2025-07-04 14:30:00+02", "2025-07-04 07:00:00 -0530", "45842.5625"),
]
AMOUNTS = ["1234.5", "1,234.50", "1.234,50", "1234,5", "1 234,50", "1'234.50", "£1,234.50", "1.2345E+3"]
NEGATIVE_AMOUNTS = ["-1234.50", "(1,234.50)", "1234.50-", "−1234,50 €", "-£1,234.50", "£-1234.5"]
NOT_AMOUNTS = ["12,34,5", "1.2.3", "abc", "12%", "(12", "--1", "NaN", "1e99", "1" * 30]


def every_macro_on_every_spelling():
    """A query in DuckDB's dialect whose rows are text, and must be the same on every engine."""
    texts = {*DATES, *NOT_DATES, *TIMES, *AMOUNTS, *NEGATIVE_AMOUNTS, *NOT_AMOUNTS, "1,234", "2.0", "yes"} - {None}
    instant = f"cast({parsing.timestamp('x', literal('Europe/London'))} as timestamp)"
    values = [parsing.date("x"), instant, parsing.number("x"), parsing.integer("x"), parsing.flag("x")]
    columns = ", ".join(f"cast({value} as text) as value_{n}" for n, value in enumerate(values))
    return f"select x, {columns} from (values {', '.join(f'({literal(text)})' for text in sorted(texts))}) as given(x)"
