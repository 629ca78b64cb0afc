{% set ath = settings.athenaeum %}
with parsed as (
    select
        lines.*,
        properties.chain_id,
        properties.currency,
        {{ lookup('upper(transactiontype)', ath.transaction_types) }} as kind,
        {{ parse_date('businessdate', ath.day_first) }} as business_date,
        {{ parse_number('netamount', ath.decimal_mark) }} as net_amount,
        {{ parse_flag('isfuture') }} as is_future,
        {{ written_currency('netamount', 'properties.currency') }} as written_currency
    from {{ source('etl_gp_raw_athenaeum.revenues') }} as lines
    join {{ properties() }} as properties
        on properties.property_id = lines.property_id and properties.source_system = 'athenaeum'
),

judged as (
    select
        *,
        coalesce(is_future, business_date > synced_date, false) as is_forecast,
        -- Takings without a folio, such as a walk-in's dinner, share one placeholder a day.
        coalesce(confirmationnumber, 'UNBOOKED-' || cast(business_date as text)) as res_id_og,
        case
            when line_fault is not null then line_fault
            when kind = 'not_revenue' and transactionid is null then null
            when kind is null
                then {{ athenaeum_fault('transactiontype', 'is unknown: map it in athenaeum.transaction_types') }}
            when not {{ athenaeum_is_sane('business_date') }}
                then {{ athenaeum_fault('businessdate', 'is not a date from 1990 to 2060') }}
            when not coalesce(abs(net_amount) < 10000000000, false)
                then {{ athenaeum_fault('netamount', 'is not an amount below ten billion') }}
            when written_currency <> currency then 'NETAMOUNT is not in ' || currency
            when isfuture is not null and is_future is null then {{ athenaeum_fault('isfuture', 'is neither Y nor N') }}
            when transactionid is null and not coalesce(is_future, business_date > synced_date)
                then 'TRANSACTIONID is empty'
            {% for id in ['transactionid', 'confirmationnumber'] %}
            when {{ is_rounded_id(id) }} then {{ athenaeum_fault(id, 'was rounded by a spreadsheet') }}
            {% endfor %}
        end as fault
    from parsed
),

-- A posting that is sent again counts once, as the last file has it. A forecast may come with the id of the
-- posting that it will become, or with one id for a whole stay, so forecasts repeat only within a file and a night.
compared as (
    select
        *,
        max(synced_date) over (partition by property_id, transactionid, is_forecast, fault) as last_sent,
        row_number() over repeats as repeat_number,
        first_value(res_id_og || '|' || cast(business_date as text) || '|' || cast(net_amount as text)) over repeats
            = res_id_og || '|' || cast(business_date as text) || '|' || cast(net_amount as text) as is_as_last
    from judged
    window repeats as (
        partition by
            property_id, transactionid, is_forecast, fault, synced_date, upper(transactiontype),
            case when is_forecast then res_id_og || '|' || cast(business_date as text) end
        order by file_line desc
    )
)

select
    {{ stable_id("'athenaeum'", 'property_id', 'res_id_og') }} as res_id,
    res_id_og,
    confirmationnumber as confirmation_number,
    chain_id,
    property_id,
    transactionid as transaction_id,
    business_date,
    kind,
    is_forecast,
    net_amount,
    case when not {{ is_rounded_id('profileid') }} then profileid end as profile_id,
    firstname as first_name,
    lastname as last_name,
    roomnumber as room_id,
    roomtype as room_type,
    ratecode as room_rate_code,
    sourcecode as source,
    channel,
    synced_timestamp,
    synced_date,
    file_name,
    file_line,
    case
        when fault is not null then fault
        when repeat_number > 1 and not is_forecast then 'TRANSACTIONID comes again in the file with other values'
    end as reason
from compared
where fault is not null
    or (
        kind <> 'not_revenue'
        and (is_forecast or synced_date = last_sent)
        and (repeat_number = 1 or transactionid is null or not (is_forecast or is_as_last))
    )
