{#- A number that grows from line to line and from file to file, to pick the latest with max_by. -#}
{% macro athenaeum_position() -%}
(cast(date_diff('day', date '1990-01-01', synced_date) as bigint) * 10000000000 + file_line)
{%- endmacro %}

{#- The text in the latest row that has it, or that has any part of the `whole` it belongs to.
    DuckDB's max_by passes over a null value and Spark's does not, so neither is given one. -#}
{% macro athenaeum_latest(value, order, whole=none) -%}
nullif(max_by(coalesce({{ value }}, ''), case when coalesce({{ whole or value }}, '') <> '' then {{ order }} end), '')
{%- endmacro %}

{#- A reason that names a column, and quotes its value only if that is a short code, and no card or phone number. -#}
{% macro athenaeum_fault(column, problem) -%}
'{{ column | upper }} ' || case
    when {{ column }} is null then 'is empty'
    when regexp_matches({{ column }}, '^[A-Za-z0-9&/_.,:+-]{1,20}$') and not regexp_matches({{ column }}, '(\d-?){9}')
        then {{ column }} || ' {{ problem }}'
    else '{{ problem }}'
end
{%- endmacro %}

{% macro athenaeum_is_sane(day) -%}
coalesce({{ day }} between date '1990-01-01' and date '2060-12-31', false)
{%- endmacro %}

{#- Breaks a tie between two lines of one file with one time: the status that comes later in a stay sorts first. -#}
{% macro athenaeum_finality(status) -%}
{{ lookup(status, {'checked_out': 1, 'no_show': 2, 'cancelled': 3, 'checked_in': 4, 'confirmed': 5, 'waitlist': 6}) }}
{%- endmacro %}
