select rates.property_id, rates.day, rates.currency_og, rates.exchange_rate
from {{ ref('staging.property_rates') }} as rates
join {{ properties() }} as properties on properties.property_id = rates.property_id
where rates.day <= properties.cutoff_date
