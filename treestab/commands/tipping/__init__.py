"""`tipping`: the least that would change one split."""
