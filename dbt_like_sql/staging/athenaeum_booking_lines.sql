{% set ath = settings.athenaeum %}
{% set columns = (ath.bookings.required + ath.bookings.optional) | map('lower') | list %}
with lines as (
    select
        *,
        {% for column in columns %}coalesce({{ column }}, '') || '|' || {% endfor %}'' as content
    from {{ source('etl_gp_raw_athenaeum.reservations') }}
),

-- A full snapshot repeats every booking every day. Only a line that differs from the one before is news.
compared as (
    select
        *,
        lag(content) over (partition by property_id, confirmationnumber order by synced_date, file_line) as previous
    from lines
),

changes as (
    select compared.*, properties.chain_id, properties.timezone
    from compared
    join {{ properties() }} as properties
        on properties.property_id = compared.property_id and properties.source_system = 'athenaeum'
    where compared.confirmationnumber is null or compared.content is distinct from compared.previous
),

parsed as (
    select
        *,
        {{ lookup('upper(statuscode)', ath.statuses) }} as status,
        {{ parse_date('arrivaldate', ath.day_first) }} as check_in_date,
        {{ parse_date('departuredate', ath.day_first) }} as check_out_date,
        {{ parse_date('resvdate', ath.day_first) }} as booking_date,
        {{ parse_date('updatedon', ath.day_first) }} as updated_date,
        {{ parse_timestamp('resvdate', 'timezone', ath.day_first) }} as created_timestamp,
        {{ parse_timestamp('updatedon', 'timezone', ath.day_first) }} as updated_timestamp,
        {{ parse_integer('adults') }} as guests_adults,
        {{ parse_integer('children') }} as guests_children,
        {{ parse_integer('numberofrooms') }} as rooms_booked
    from changes
)

select
    {{ stable_id("'athenaeum'", 'property_id', 'confirmationnumber') }} as res_id,
    confirmationnumber as res_id_og,
    chain_id,
    property_id,
    status,
    booking_date,
    check_in_date,
    check_out_date,
    coalesce(updated_date, synced_date) as updated_date,
    guests_adults,
    guests_children,
    rooms_booked,
    nullif(shareid, '0') as share_group,
    roomtype as room_type,
    marketsegment as market_segment,
    taname1 as travel_agent,
    companyname as company,
    groupname as group_name,
    case when not {{ is_rounded_id('profileid') }} then profileid end as profile_id,
    emailadd as email,
    case
        when mobilenumber is null then phonenumber
        when mobilecountrycode is null or regexp_matches(mobilenumber, '^(\+|00)') then mobilenumber
        else '+' || regexp_replace(mobilecountrycode, '^[+0]+', '', 'g') || ' ' || regexp_replace(mobilenumber, '^0', '', 'g')
    end as phone_number,
    nationality,
    viplevel as vip_level,
    address as address_line,
    city as address_city,
    state as address_state,
    postalcode as address_postal_code,
    country as address_country,
    created_timestamp,
    coalesce(
        updated_timestamp, try_cast(cast(synced_date as text) || ' 00:00:00 ' || timezone as timestamptz)
    ) as last_modified_timestamp,
    synced_timestamp,
    synced_date,
    file_name,
    file_line,
    case
        when line_fault is not null then line_fault
        when confirmationnumber is null or {{ is_rounded_id('confirmationnumber') }}
            then {{ athenaeum_fault('confirmationnumber', 'was rounded by a spreadsheet') }}
        when status is null then {{ athenaeum_fault('statuscode', 'is unknown: map it in athenaeum.statuses') }}
        {% for column, day in [('arrivaldate', 'check_in_date'), ('departuredate', 'check_out_date')] %}
        when not {{ athenaeum_is_sane(day) }} then {{ athenaeum_fault(column, 'is not a date from 1990 to 2060') }}
        {% endfor %}
        when check_out_date < check_in_date then 'DEPARTUREDATE is before ARRIVALDATE'
        when date_diff('day', check_in_date, check_out_date) > 3660 then 'The stay is longer than 3,660 nights'
        when resvdate is not null and booking_date is null then {{ athenaeum_fault('resvdate', 'is not a date') }}
        when updatedon is not null and updated_timestamp is null
            then {{ athenaeum_fault('updatedon', 'is not a date and time') }}
        {% for column, count in [('adults', 'guests_adults'), ('children', 'guests_children'), ('numberofrooms', 'rooms_booked')] %}
        when {{ column }} is not null and coalesce({{ count }}, -1) not between 0 and 10000
            then {{ athenaeum_fault(column, 'is not a whole number from 0 to 10,000') }}
        {% endfor %}
    end as reason
from parsed
