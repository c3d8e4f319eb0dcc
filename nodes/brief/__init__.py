"""The steps of a decision brief."""
