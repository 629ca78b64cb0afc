description: >-
  One row per observed close (a day that was loaded before the next night audit) and month of stay dates that
  looks back to it, this year or next. Repeated like this, a new close rebuilds only those months of reports.pace.
slice: [month(day)]
columns:
  property_id:
  day: {type: date, description: "The day whose close was observed."}
  stay_month: {type: date, description: "The first day of the month of stay dates."}
  as_of_date: {type: date, description: "The as-of date of reports.pace that reads this row."}
  is_last_year: {type: boolean, description: "The day is 364 days before the as-of date."}
  observed_at: {type: timestamp, description: "When the first sync after the day's night audit loaded it."}
rebuild:
  by: [property_id, day]
  inputs:
    audit.loaded_days: [property_id, day]
    settings.property_days: [property_id, day]
