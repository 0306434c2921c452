"""A file or a frame becomes a Dataset. Other packages use `load`, `dataset` and `needs`.

The steps are `source`, `layout`, `types`, `roles` and `rows`, which pass a `table.Table` along.
`second` reads another table like the first, and `spelling` knows single numbers and dates.
"""
