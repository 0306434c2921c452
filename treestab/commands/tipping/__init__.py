"""`tipping`: the least that would change one split.

`points` finds each row's tipping points, `omission` the fewest rows to omit, and `guarantee` the
margin within which every response may move. A `probe` confirms each claim by a refit.

Under squared loss every candidate's root gain is a straight line in one row's response, and `solve`
walks the upper `envelope` of those `lines`. Other losses give `curves`, by `sums` or by `medians`,
along which `trace` steps. Where there is no formula at all, `trace` steps by refits.
"""
