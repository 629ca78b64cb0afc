select coalesce(property_id, $group) as scope, count(is_within_tolerance) as figures
from reports.reconciliation
group by rollup (property_id)
