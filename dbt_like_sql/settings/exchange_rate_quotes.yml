description: >-
  One row per pair of currencies and day, as the file in analysis.exchange_rates gives it. This is the model that
  fails if the file has a mistake.
key: [from_currency, to_currency, day]
python: nightaudit.report.exchange_rates:quotes
always: true
columns:
  from_currency: {type: text, description: "The currency that an amount is in."}
  to_currency: {type: text, description: "The currency to convert it to."}
  day: {type: date, description: "The first day on which the rate holds."}
  rate: {type: double, description: "What to multiply the amount by."}
