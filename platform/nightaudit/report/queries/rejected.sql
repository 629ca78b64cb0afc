with scoped as (
    select unnest([$group, nullif(property_id, $group)]) as scope, source_system, source_table, reason from clean.rejected
)

select scope, source_system, source_table, reason, count(*) as rows, sum(count(*)) over (partition by scope)::bigint as total
from scoped
group by scope, source_system, source_table, reason
qualify row_number() over (partition by scope order by count(*) desc, reason, source_table) <= $rows
order by rows desc, reason
