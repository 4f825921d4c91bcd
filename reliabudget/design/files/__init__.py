"""Our own files: workflows in YAML and JSON, and tables for spreadsheets."""
