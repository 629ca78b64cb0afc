with scoped as (
    select unnest([$group, property_id]) as scope, * from reports.reconciliation where not is_within_tolerance
)

select *, count(*) over (partition by scope) as total
from scoped
qualify row_number() over (partition by scope order by business_date desc, subject, measure) <= $rows
order by business_date desc, subject, measure
