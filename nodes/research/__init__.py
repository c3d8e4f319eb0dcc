"""The steps of research. A critique gathers its counter-evidence with the same ones."""
