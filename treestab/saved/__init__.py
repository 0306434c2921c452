"""A tree apart from the rows that it was fitted to, and the file that holds it."""
