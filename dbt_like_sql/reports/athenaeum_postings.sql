{% set ath = settings.athenaeum %}
-- Starts again from the raw lines, and takes only the list of those set aside from the models that it checks.
with lines as (
    select
        property_id,
        transactionid,
        confirmationnumber,
        synced_date,
        file_name || ':' || cast(file_line as text) as source_key,
        upper(transactiontype) as transaction_type,
        {{ parse_date('businessdate', ath.day_first) }} as business_date,
        {{ parse_number('netamount', ath.decimal_mark) }} as net_amount,
        {{ parse_flag('isfuture') }} as is_future
    from {{ source('etl_gp_raw_athenaeum.revenues') }}
    where not coalesce({{ parse_flag('isfuture') }}, false)
),

postings as (
    select
        lines.*,
        rejected.source_key is not null as is_set_aside,
        coalesce({{ lookup('lines.transaction_type', ath.transaction_types) }}, '') <> 'not_revenue' as is_revenue
    from lines
    left join {{ ref('staging.athenaeum_rejected') }} as rejected
        on rejected.property_id = lines.property_id
        and rejected.source_key = lines.source_key
        and rejected.source_table = 'etl_gp_raw_athenaeum.revenues'
    where not coalesce(lines.is_future, lines.business_date > lines.synced_date)
),

sendings as (
    select
        *,
        max(case when not is_set_aside then synced_date end) over same_id as last_sent,
        min(business_date) over same_id <> max(business_date) over same_id
            and min(confirmationnumber) over same_id <> max(confirmationnumber) over same_id as is_id_reused
    from postings
    window same_id as (partition by property_id, transactionid)
),

-- Each transaction once, as it was last sent. A bad line no longer matters when a good one has followed it.
transactions as (
    select distinct
        property_id, business_date, transactionid, transaction_type, net_amount, is_set_aside, is_id_reused
    from sendings
    where is_revenue and synced_date >= coalesce(last_sent, synced_date)
),

days as (
    select
        property_id,
        business_date,
        sum(coalesce(net_amount, 0)) as posted_net,
        sum(case when is_set_aside then coalesce(net_amount, 0) else 0 end) as set_aside_net,
        sum(case when is_id_reused and transactionid is not null then 1 else 0 end) as reused_ids
    from transactions
    group by property_id, business_date
),

-- The last legacy departures fall on the cutoff, and bring revenue that is in no file of Athenaeum's.
legacy as (
    select property_id, room_stay_date, sum(room_stay_date_total_net) as net_amount
    from {{ ref('processed.rooms') }}
    where source_system = 'legacy'
    group by property_id, room_stay_date
)

select
    report.property_id,
    report.stay_date as business_date,
    coalesce(days.posted_net, 0) as posted_net,
    coalesce(days.set_aside_net, 0) as set_aside_net,
    report.total_revenue - coalesce(legacy.net_amount, 0) as reported_net,
    coalesce(days.posted_net - days.set_aside_net, 0) + coalesce(legacy.net_amount, 0)
        - coalesce(report.total_revenue, 0) as difference_net,
    coalesce(days.reused_ids, 0) as reused_ids
from {{ ref('reports.daily_performance') }} as report
join {{ properties() }} as properties
    on properties.property_id = report.property_id and properties.source_system = 'athenaeum'
left join days on days.property_id = report.property_id and days.business_date = report.stay_date
left join legacy on legacy.property_id = report.property_id and legacy.room_stay_date = report.stay_date
where report.is_complete
    and report.stay_date >= properties.start_date
    and coalesce(report.stay_date >= properties.cutoff_date, true)
