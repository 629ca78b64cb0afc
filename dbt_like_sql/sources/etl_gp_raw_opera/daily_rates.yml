description: >-
  One row per version seen of a reservation's nightly amounts. Each version holds every night that is known,
  even if it took several calls to read them.
slice: [property_id, month(synced_date)]
columns:
  synced_date:
  property_id:
  reservation_id: {type: text, description: "OPERA's id of type Reservation."}
  version: {type: integer, description: "Counts 1, 2, 3 for each reservation."}
  fetched_at: {type: timestamp, description: When this version was fetched.}
  business_date: {type: date, description: "The day that was open at the time. Earlier nights were closed."}
  digest: {type: text, description: "Hash of the version, by which a change is noticed."}
  basis: {type: text, description: "rate_info (prices) or daily_summary (postings and forecasts)."}
  terms_digest: {type: text, description: "For daily_summary, the reservation's terms when all its nights were last read."}
  error: {type: text, description: "Why nights are missing. The next sync asks for them again."}
  summary:
    description: rateInfo's nights. Its `net` includes tax; `revenue` and `package` do not.
    type: >-
      struct(currencyCode text, details struct(summaryDate text, revenue text, package text, tax text, gross text,
      net text, ratePlanCode text, currencyCode text, rateSuppressed text)[])
  dailySummary:
    description: dailySummary's nights. OPERA leaves out an amount that is zero.
    type: >-
      struct(trxDate text, rateCode text, roomType text, room text, rateAmount text, rateAmountCurrency text,
      netRateAmount text, netRateAmountCurrency text, roomRevenue text, roomRevenueCurrency text, fbRevenue text,
      fbRevenueCurrency text, otherRevenue text, otherRevenueCurrency text, packageRevenue text, totalRevenue text,
      tax text)[]
  payload: {type: text, description: "The reply as JSON, less what describes a guest."}
