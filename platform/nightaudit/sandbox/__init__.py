"""Stand-ins for the systems that Nightaudit reads, and sample hotels for them to serve."""
