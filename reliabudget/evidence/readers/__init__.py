"""Other programs' files and data frames, parsed into plain tables. Nothing here is loaded until one is read."""
