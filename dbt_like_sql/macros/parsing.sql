{#- Values as people write them. Each macro takes trimmed text and gives null for what it cannot read.
    Engines differ in what a cast accepts, so the text is matched first and cast only in a standard form. -#}

{% macro parse_date(text, day_first=true) -%}
try_cast({{ iso_date(text, day_first) }} as date)
{%- endmacro %}

{#- `timezone` applies where the text names no offset. A date alone is its midnight. -#}
{% macro parse_timestamp(text, timezone, day_first=true) -%}
{%- set clock = "'(?i)[ T](\\d\\d?):(\\d\\d)(:\\d\\d(?:\\.\\d+)?)? ?(?:([AP])\\.?M\\.?)? ?(?:Z|UTC|GMT|([-+]\\d\\d):?(\\d\\d)?)?$'" -%}
{%- set hour = "try_cast(regexp_extract(" ~ text ~ ", " ~ clock ~ ", 1) as integer)" -%}
try_cast(case
    when regexp_matches({{ text }}, '^\d{4}-\d\d-\d\d[ T]([01]\d|2[0-3]):\d\d:\d\d$')
        then {{ text }} || ' ' || {{ timezone }}
    else {{ iso_date(text, day_first) }} || ' ' || case
        when regexp_matches({{ text }}, {{ clock }}) then
            cast(case upper(regexp_extract({{ text }}, {{ clock }}, 4))
                when 'A' then {{ hour }} % 12
                when 'P' then {{ hour }} % 12 + 12
                else nullif({{ hour }}, 24)
            end as text)
            || ':' || regexp_extract({{ text }}, {{ clock }}, 2)
            || coalesce(nullif(regexp_extract({{ text }}, {{ clock }}, 3), ''), ':00')
        when regexp_matches({{ text }}, '^\d{14}$') then
            substr({{ text }}, 9, 2) || ':' || substr({{ text }}, 11, 2) || ':' || substr({{ text }}, 13, 2)
        when regexp_matches({{ text }}, '^\d{5}[.,]\d+$') then
            {%- set seconds = "least(round(cast('0.' || substr(" ~ text ~ ", 7) as double) * 86400), 86399)" %}
            cast(cast(floor({{ seconds }} / 3600) as integer) as text)
            || ':' || lpad(cast(cast(floor({{ seconds }} / 60) as integer) % 60 as text), 2, '0')
            || ':' || lpad(cast(cast({{ seconds }} as integer) % 60 as text), 2, '0')
        when not regexp_matches({{ text }}, ':') then '00:00:00'
    end || case
        when regexp_matches({{ text }}, '(?i)(Z|UTC|GMT)$') then '+00:00'
        when regexp_extract({{ text }}, {{ clock }}, 5) = '' then ' ' || {{ timezone }}
        else regexp_extract({{ text }}, {{ clock }}, 5) || ':' || rpad(regexp_extract({{ text }}, {{ clock }}, 6), 2, '0')
    end
end as timestamptz)
{%- endmacro %}

{#- The mark decides only what is ambiguous, 1,234 and 1.234. With 'either', both have three decimals. -#}
{% macro parse_number(text, decimal_mark='.', type='decimal(18,4)') -%}
{%- set currency = "(?:[£€$¥]|GBP|EUR|USD|CHF)?" -%}
{%- set gap = "[ \u00a0\u202f]?" -%}
try_cast(case
    when regexp_matches({{ text }}, '^[-+]?\d+(\.\d\d?|\.\d{4,}|(\.\d+)?[eE][-+]?\d\d?)?$') then {{ text }}
    {%- for mark in ([',', '.'] if decimal_mark == ',' else ['.', ',']) %}
    {%- set grouping = ('' if decimal_mark == 'either' and loop.first else ',.' | replace(mark, '')) ~ " \\x27’\u00a0\u202f" %}
    {%- set digits = "(?:(?:\\d+|[1-9]\\d{0,2}(?:[" ~ grouping ~ "]\\d{3})+)(?:[" ~ mark ~ "]\\d+)?|[" ~ mark ~ "]\\d+)" %}
    {%- set amount = currency ~ gap ~ digits ~ gap ~ currency %}
    when regexp_matches({{ text }}, '^(?:[-+−–]?{{ amount }}|{{ currency ~ gap }}(?:[-−–]{{ digits }}|\({{ amount }}\))|{{ amount }}-)$')
        then case when regexp_matches({{ text }}, '[-−–(]') then '-0' else '0' end
            || replace(regexp_replace({{ text }}, '[^0-9{{ mark }}]', '', 'g'), ',', '.')
    {%- endfor %}
end as {{ type }})
{%- endmacro %}

{% macro parse_integer(text) -%}
try_cast(case
    when regexp_matches({{ text }}, '^[-+]?\d+([.,]00?|\.0{4,})?$') then regexp_extract({{ text }}, '^([-+]?\d+)', 1)
    when regexp_matches({{ text }}, '^[1-9]\d{0,2}([,. ]\d{3})+$') and not regexp_matches({{ text }}, '^\d+\.000$')
        then regexp_replace({{ text }}, '\D', '', 'g')
end as integer)
{%- endmacro %}

{% macro parse_flag(text) -%}
case
    when lower({{ text }}) in ('y', 'yes', 'true', 't', '1', '1.0', 'on') then true
    when lower({{ text }}) in ('n', 'no', 'false', 'f', '0', '0.0', 'off') then false
end
{%- endmacro %}

{#- The currency that an amount's sign or code names, or else the `expected` one. Many share $ and ¥. -#}
{% macro written_currency(text, expected) -%}
case regexp_extract({{ text }}, '([£€$¥]|[A-Z]{3})', 1)
    when '£' then 'GBP'
    when '€' then 'EUR'
    when '' then {{ expected }}
    when '$' then case when {{ expected }} in ('GBP', 'EUR') then 'USD' else {{ expected }} end
    when '¥' then case when {{ expected }} = 'CNY' then 'CNY' else 'JPY' end
    else regexp_extract({{ text }}, '([A-Z]{3})', 1)
end
{%- endmacro %}

{#- A spreadsheet turns a long number into 1.23457E+11, and different ids into one. -#}
{% macro is_rounded_id(text) -%}
regexp_matches({{ text }}, '^\d[.,]\d+E\+\d+$')
{%- endmacro %}

{#- The date that a text starts with, as year-month-day. Five digits are a spreadsheet's count of days. -#}
{% macro iso_date(text, day_first) -%}
{%- set then_time = "(?:,?[ T]\\d\\d?:\\d\\d.*)?$'" -%}
{%- set weekday = "'(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?" -%}
{%- set month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?" -%}
{%- set day = "(\\d\\d?)(?:st|nd|rd|th|\\.)?" -%}
{%- set year = "(\\d{4}|\\d\\d)" -%}
{#- Each spelling, the groups that hold its year, month and day, and whether the month is a word. -#}
{%- set spellings = [
    (weekday ~ "(\\d\\d?)[-/. ](\\d\\d?)[-/. ]" ~ year ~ then_time, 3, 2 if day_first else 1, 1 if day_first else 2, false),
    ("'^(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)" ~ then_time, 1, 2, 3, false),
    ("'^((?:19|20)\\d\\d)(\\d\\d)(\\d\\d)(?:\\d{6})?" ~ then_time, 1, 2, 3, false),
    (weekday ~ day ~ "[-/ ]?" ~ month ~ ",?[-/ ]?" ~ year ~ then_time, 3, 2, 1, true),
    (weekday ~ month ~ "[-/ ]" ~ day ~ ",?[-/ ]" ~ year ~ then_time, 3, 1, 2, true),
] -%}
case
    when regexp_matches({{ text }}, '^\d{4}-\d\d-\d\d$') then {{ text }}
    {%- for pattern, y, m, d, month_is_word in spellings %}
    {%- set part = "regexp_extract(" ~ text ~ ", " ~ pattern ~ ", " %}
    when regexp_matches({{ text }}, {{ pattern }}) then
        lpad({{ part }}{{ y }}), 4, case when {{ part }}{{ y }}) < '50' then '20' else '19' end) || '-' ||
        {% if month_is_word -%}
        cast(cast((strpos('janfebmaraprmayjunjulaugsepoctnovdec', lower({{ part }}{{ m }}))) + 2) / 3 as integer) as text)
        {%- else -%}
        {{ part }}{{ m }})
        {%- endif %} || '-' || {{ part }}{{ d }})
    {%- endfor %}
    when regexp_matches({{ text }}, '^[2-6]\d{4}([.,]\d+)?$')
        then cast(cast('1899-12-30' as date) + cast(substr({{ text }}, 1, 5) as integer) as text)
end
{%- endmacro %}
