"""What the specialists share: budgets, the claim check, citations and follow-ups."""
