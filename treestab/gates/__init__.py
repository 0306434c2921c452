"""Gates and baselines: whether the findings of a command pass."""
