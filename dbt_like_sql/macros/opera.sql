{#- Reading the raw OPERA tables, whose every value is text. -#}

{% macro opera_text(value) -%}
nullif(trim({{ value }}), '')
{%- endmacro %}

{#- A date may come with a time of day. -#}
{% macro opera_date(value) -%}
try_cast(nullif(regexp_extract({{ value }}, '^(\d{4}-\d\d-\d\d)', 1), '') as date)
{%- endmacro %}

{#- The business date at a time of the hotel's day: it rolls at the night audit, before midnight or after. -#}
{% macro opera_business_date(value) -%}
{%- set clock = "regexp_extract(" ~ value ~ ", '^.{10}[ T](\\d\\d):(\\d\\d)', " -%}
{{ opera_date(value) }} + coalesce(
    cast(night_audit_minutes >= 720 as integer)
    - cast(try_cast({{ clock }}1) as integer) * 60 + try_cast({{ clock }}2) as integer) < night_audit_minutes as integer),
    0
)
{%- endmacro %}

{#- OPERA writes 2020-02-26 03:00:08.0, with no zone. -#}
{% macro opera_timestamp(value, timezone) -%}
try_cast(case
    when regexp_matches({{ value }}, '^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?$') then {{ value }} || ' ' || {{ timezone }}
    when regexp_matches({{ value }}, '^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)$') then {{ value }}
    when regexp_matches({{ value }}, '^\d{4}-\d\d-\d\d$') then {{ value }} || ' 00:00:00 ' || {{ timezone }}
end as timestamptz)
{%- endmacro %}

{#- A time of the hour that repeats when the clocks go back names two moments, and engines differ on which they take.
    This is the later, unless that was still to come at the fetch (give or take a minute between the two clocks). -#}
{% macro opera_moment(written, parsed) -%}
{%- set earlier, later = parsed ~ ' - interval 60 minute', parsed ~ ' + interval 60 minute' -%}
{%- set by_now = 'fetched_at + interval 1 minute' -%}
case
    when regexp_matches({{ written }}, '(Z|[-+]\d\d:\d\d)$') then {{ parsed }}
    when {{ parsed }} > {{ by_now }}
        and (({{ earlier }}) at time zone timezone) = ({{ parsed }} at time zone timezone) then {{ earlier }}
    when {{ later }} <= {{ by_now }}
        and (({{ later }}) at time zone timezone) = ({{ parsed }} at time zone timezone) then {{ later }}
    else {{ parsed }}
end
{%- endmacro %}

{% macro opera_count(value) -%}
try_cast(nullif(regexp_extract({{ value }}, '^(\d{1,9})(?:\.0+)?$', 1), '') as integer)
{%- endmacro %}

{#- Null from ten thousand million up, where sums could overflow. -#}
{% macro opera_amount(value) -%}
cast(try_cast(case
    when regexp_matches({{ value }}, '^ *[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)? *$') then trim({{ value }})
end as decimal(14, 4)) as decimal(18, 4))
{%- endmacro %}

{% macro opera_flag(value) -%}
case when lower({{ value }}) in ('true', 'y') then true when lower({{ value }}) in ('false', 'n') then false end
{%- endmacro %}

{#- `value` of the first item that is `preferred`, else of the first that has one. Both are written in terms of `item`. -#}
{% macro opera_pick(items, value, preferred='true') -%}
(list_min(list_transform(
    list_filter({{ items }}, lambda item: {{ value }} is not null),
    lambda item, place: {'place': place + case when {{ preferred }} then 0 else 1000000 end, 'picked': {{ value }}}
))).picked
{%- endmacro %}

{#- Every raw version with what decides whether it can be used, and `problem` if it cannot. -#}
{% macro opera_checked_reservations(raw) -%}
{%- set statuses = {
    'reserved': 'confirmed', 'duein': 'confirmed',
    'inhouse': 'checked_in', 'dueout': 'checked_in', 'pendingcheckout': 'checked_in', 'walkin': 'checked_in',
    'checkedout': 'checked_out', 'cancelled': 'cancelled', 'noshow': 'no_show',
    'waitlisted': 'waitlist', 'requested': 'waitlist',
} -%}
{%- set status = "trim(coalesce(reservationStatus, computedReservationStatus))" -%}
(select
    *,
    case
        when reservation_id like '?%' then 'reservationIdList has no id of type Reservation'
        when timezone is null then 'the property is not an OPERA property in the settings'
        when status is null and regexp_matches(status_og, '^[A-Za-z_ ]{1,24}$')
            then 'unknown reservationStatus ' || status_og || ': map it under [opera.statuses]'
        when status is null then 'reservationStatus is missing or unreadable'
        when check_in_date is null then 'roomStay.arrivalDate is missing or unreadable'
        when check_out_date is null then 'roomStay.departureDate is missing or unreadable'
        when check_in_date < date '1990-01-01' or check_out_date > date '2060-12-31' then 'the stay is not within 1990 to 2060'
        when check_out_date < check_in_date then 'roomStay.departureDate is before roomStay.arrivalDate'
        when date_diff('day', check_in_date, check_out_date) > 3660 then 'the stay is longer than 3,660 nights'
        when roomStay.numberOfRooms is not null and coalesce(rooms_booked, -1) not between 0 and 10000
            then 'roomStay.numberOfRooms is not a number from 0 to 10,000'
    end as problem
from (
    select
        reservations.*,
        properties.chain_id,
        properties.timezone,
        properties.night_audit_minutes,
        {{ status }} as status_og,
        coalesce(
            {{ lookup(status, settings.opera.statuses if settings.opera else {}) }},
            {{ lookup('lower(' ~ status ~ ')', statuses) }}
        ) as status,
        {{ opera_date('roomStay.arrivalDate') }} as check_in_date,
        {{ opera_date('roomStay.departureDate') }} as check_out_date,
        {{ opera_count('roomStay.numberOfRooms') }} as rooms_booked
    from {{ raw }} as reservations
    left join {{ properties() }} as properties
        on properties.property_id = reservations.property_id and properties.source_system = 'opera'
) as typed)
{%- endmacro %}

{#- The nights of every raw version, from either API, as text. -#}
{% macro opera_raw_nights(raw) -%}
{%- set version = 'property_id, reservation_id, version, is_newest, is_whole, basis, fetched_at, business_date, synced_date' -%}
(select
    {{ version }},
    night.summaryDate as night_date,
    cast(null as text) as room_id,
    cast(null as text) as room_type,
    night.ratePlanCode as rate_code,
    coalesce(night.currencyCode, stay_currency) as currency,
    case when coalesce(lower(night.rateSuppressed), '') <> 'true' then night.revenue end as rate,
    cast(null as text) as room,
    cast(null as text) as fnb,
    night.package as other
from (
    select
        {{ version }},
        summary.currencyCode as stay_currency, unnest(summary.details) as night
    from {{ raw }}
) as prices
union all
select
    {{ version }},
    night.trxDate,
    night.room,
    night.roomType,
    night.rateCode,
    coalesce(
        night.roomRevenueCurrency, night.netRateAmountCurrency, night.rateAmountCurrency,
        night.fbRevenueCurrency, night.otherRevenueCurrency
    ),
    coalesce(night.netRateAmount, night.rateAmount, night.roomRevenue, '0'),
    night.roomRevenue,
    night.fbRevenue,
    night.otherRevenue
from (
    select
        {{ version }},
        unnest(dailySummary) as night
    from {{ raw }}
) as postings)
{%- endmacro %}

{#- Those nights typed, with `problem` where something is given but cannot be read. -#}
{% macro opera_checked_nights(raw) -%}
{%- set amounts = {'rate': 'rate', 'room': 'room revenue', 'fnb': 'food and beverage revenue', 'other': 'other revenue'} -%}
(select
    *,
    case
        when room_stay_date is null or room_stay_date not between date '1990-01-01' and date '2060-12-31'
            then 'a night has no date within 1990 to 2060'
        {% for name, words in amounts.items() %}
        when trim({{ name }}) <> '' and {{ name }}_amount is null then 'the {{ words }} of a night is not a usable amount'
        {% endfor %}
    end as problem
from (
    select
        *,
        {% for name in amounts %}
        {{ opera_amount(name) }} as {{ name }}_amount,
        {% endfor %}
        {{ opera_date('night_date') }} as room_stay_date
    from {{ opera_raw_nights(raw) }} as nights
) as typed)
{%- endmacro %}
