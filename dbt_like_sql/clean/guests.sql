{{ from_every_system(ref, 'guests', guest_columns()) }}
