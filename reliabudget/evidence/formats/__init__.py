"""One reader a format. Each turns a file into a `Log` of plain records."""
