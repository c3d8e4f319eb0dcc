"""Guide rails and skills."""
