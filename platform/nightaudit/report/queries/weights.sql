-- Each property-day counts twice: as it stands, and converted for the group. Without a rate, `rate` is null.
with days as (
    select property_id, currency, unnest(generate_series($first, $last, interval 1 day))::date as day
    from properties
)

select property_id as scope, property_id, day, 1::double as rate from days

union all

select $group, property_id, days.day, if(currency = $currency, 1, rate::double)
from days
left join settings.exchange_rates as rates
    on rates.from_currency = days.currency and rates.to_currency = $currency and rates.day = days.day
