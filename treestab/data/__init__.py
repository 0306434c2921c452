"""A file or a frame becomes a `dataset.Dataset`, by `load`, or by `second` if it follows another.

The steps are `source`, `layout`, `types` and `roles`, which pass a `table.Table` along.
`spelling` knows single numbers and dates.
"""
