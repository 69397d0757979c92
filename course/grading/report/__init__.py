"""Turn what is recorded into pages and tables. Nothing here runs or judges anything."""
