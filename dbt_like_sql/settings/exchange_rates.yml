description: >-
  One row per pair of currencies and day on which the file in analysis.exchange_rates gives it a rate. Rates
  are carried forward, and every pair is listed in both directions. While the file has a mistake, the last good
  rates stand.
key: [from_currency, to_currency, day]
python: nightaudit.report.exchange_rates:build
always: true
columns:
  from_currency: {type: text, description: "The currency that an amount is in."}
  to_currency: {type: text, description: "The currency to convert it to."}
  day: {type: date, description: "The business date."}
  rate: {type: "decimal(24,12)", description: "What to multiply the amount by."}
