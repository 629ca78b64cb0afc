"""What the analyst supplies (exchange rates, night-audit totals) and what they open (the HTML report)."""
