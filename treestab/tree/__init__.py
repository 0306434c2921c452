"""The split search, growth, pruning, and the fitted tree."""
