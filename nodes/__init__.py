"""One step a file, with its prompt and output schema beside it."""
