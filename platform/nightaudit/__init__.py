"""One trustworthy set of tables from a hotel group's property systems."""
