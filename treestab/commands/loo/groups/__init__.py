"""Omitting a whole group of rows at a time, exactly.

Most groups leave most of the tree as it is. `sharing` proves where, `trees` grows the rest, and
`outcomes` compares each tree with the original.
"""

from treestab.commands.loo.groups.outcomes import omit_each_group

__all__ = ["omit_each_group"]
