description: One row per legacy guest, in the shape of clean.guests.
requires: legacy
key: [guest_id]
columns_from: clean.guests
