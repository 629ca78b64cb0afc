description: One row per date from 1990 to 2060. Models join it to turn stays into nights.
python: nightaudit.models.calendar:calendar
key: [day]
columns:
  day: {type: date, description: The date.}
