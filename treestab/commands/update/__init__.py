"""`update`: an approved tree on today's data, changed only on evidence."""
