select
    properties.property_id,
    rates.day,
    rates.from_currency as currency_og,
    try_cast(rates.rate as decimal(19, 12)) as exchange_rate
from {{ ref('settings.exchange_rates') }} as rates
join {{ properties() }} as properties on properties.currency = rates.to_currency
