"""Segue on Aegra, for a team. `deploy/aegra.json` wires it in."""
