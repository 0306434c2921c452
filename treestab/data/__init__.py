"""A file or a frame becomes a Dataset. Other packages use `load`, `dataset` and `needs`.

The steps are `source` (with `delimited` and `frames`), `layout`, `types` (with `spelling`) and
`roles`, which pass a `table.Table` along. `second` reads another table like the first.
"""
