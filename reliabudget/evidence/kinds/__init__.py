"""Each kind of table: a short description for the reader, and what its cells mean."""
