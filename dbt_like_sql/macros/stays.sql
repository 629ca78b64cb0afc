{# What the Clean, Processed and merge models share. #}

{% macro is_live(status) -%}
    ({{ status }} in ('confirmed', 'checked_in', 'checked_out'))
{%- endmacro %}

{# One table out of each property system's staging model of that name. #}
{% macro from_every_system(ref, model, columns) -%}
    {% for system in ['opera', 'athenaeum'] %}
    select {{ columns }} from {{ ref('staging.' ~ system ~ '_' ~ model) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
{%- endmacro %}

{# A row for each date from arrival to departure. The series is never empty, so both engines agree on it. #}
{% macro dates_of(stays) -%}
    select res_id, check_in_date + cast(days_in as integer) as room_stay_date
    from {{ stays }}
    cross join unnest(generate_series(0, date_diff('day', check_in_date, check_out_date))) as series (days_in)
{%- endmacro %}

{# A column with the replacements in the settings applied, and its original beside it. #}
{% macro replaced(name, value=none) -%}
    coalesce({{ lookup(value or name, settings.analysis.replacements[name]) }}, {{ value or name }}) as {{ name }},
    {{ value or name }} as {{ name }}_og
{%- endmacro %}

{# An amount in the property's currency; null if the row has no `exchange_rate`. #}
{% macro converted(amount) -%}
    case
        when exchange_rate = 1 or {{ amount }} = 0 then {{ amount }}
        else try_cast(round(cast({{ amount }} as decimal(18, 4)) * exchange_rate, 4) as decimal(18, 4))
    end
{%- endmacro %}

{# The sum of what is known. Unknown amounts among zeros make an unknown sum, not a zero. #}
{% macro known_sum(amount) -%}
    case when count({{ amount }}) = count(*) or sum({{ amount }}) <> 0 then sum({{ amount }}) end
{%- endmacro %}

{# Money over a count. Dividing whole ten-thousandths rounds a half the same way on both engines. #}
{% macro money_per(amount, count) -%}
    cast(round(cast({{ amount }} * 10000 as double) / nullif({{ count }}, 0)) as bigint) * 0.0001
{%- endmacro %}

{% macro is_complimentary(property_id, rate_code) -%}
    coalesce(
        {% for each in settings.properties if each.complimentary_rate_codes -%}
        ({{ property_id }} = {{ each.id | literal }} and {{ rate_code }} in ({{ each.complimentary_rate_codes | list | literal }})) or
        {% endfor -%}
        false, false
    )
{%- endmacro %}

{% macro guest_columns() -%}
    guest_id, guest_id_og, chain_id, source_system, first_name, last_name, email, phone_number, birth_date,
    nationality, language, vip_level, address_line, address_city, address_state, address_postal_code,
    address_country, memberships, preferences, consent_email, consent_phone, consent_sms, consent_post,
    is_anonymized, last_modified_timestamp, synced_timestamp
{%- endmacro %}

{# A legacy guest file names no chain, so the whole export is the scope of its ids. #}
{% macro legacy_guest_id(guest_id_og) -%}
    {{ stable_id("'legacy'", "'export'", guest_id_og) }}
{%- endmacro %}
