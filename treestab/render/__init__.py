"""One result, many formats. Nothing here fits a tree."""
