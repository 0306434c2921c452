"""A file or a frame becomes a `dataset.Dataset`, by `load`, or by `second` if it follows another.

The steps are `source`, `layout`, `types` and `roles`, which pass along a `table.Table` of
`cells.Cells`. `spelling` reads one cell, and `plain` a whole column of plain numbers at once.
"""
