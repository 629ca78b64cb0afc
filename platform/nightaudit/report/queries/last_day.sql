-- Properties close at different hours, so the group waits a day for those in the west, but not for a stale one.
with loaded as (
    select max(stay_date) as day from reports.daily_performance where is_complete group by property_id
)

select min(day) as day from loaded where day >= (select max(day) - 1 from loaded)
