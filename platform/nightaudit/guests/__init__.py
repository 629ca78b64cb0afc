"""Who is who among the guest profiles of every property and system."""
