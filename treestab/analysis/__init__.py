"""A fitted tree and what every command wants to know about it."""
