description: One row per Athenaeum property and complete day, tying the revenue posted in its files to the report.
requires: athenaeum
key: [property_id, business_date]
columns:
  property_id:
  business_date: {type: date, description: "The day that the postings count for."}
  posted_net: {type: money, description: "Net revenue posted in the files, each transaction once."}
  set_aside_net: {type: money, description: "The part of that on lines that are set aside."}
  reported_net: {type: money, description: "total_revenue in reports.daily_performance, less that of legacy stays."}
  difference_net: {type: money, description: "Posted, less set aside, less reported."}
  reused_ids: {type: integer, description: "Transactions whose id was also sent for another booking and day."}
tests:
  posted_revenue_ties_to_the_report:
    description: Revenue posted in Athenaeum's files and revenue in the report differ.
    failing: select property_id, business_date from {{ this }} where difference_net <> 0
  no_posted_revenue_is_set_aside:
    description: Posted revenue is missing from the report because its lines are set aside. See clean.rejected.
    severity: warn
    failing: select property_id, business_date from {{ this }} where set_aside_net <> 0
  transaction_ids_are_not_reused:
    description: One TRANSACTIONID was sent for different bookings and days. Only the last counts.
    severity: warn
    failing: select property_id, business_date from {{ this }} where reused_ids > 0
