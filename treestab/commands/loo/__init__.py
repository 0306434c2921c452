"""Every leave-one-out tree, exactly, with the work shared between rows.

The tree without one row differs from the others only along that row's own path. So each tree is a
path of *own nodes*, with a *shared node* hanging off each: a set of rows that is searched once,
however many trees reach it. docs/architecture.md follows an example through these steps:

1. `waves` grows all the trees together, a `visit` to a few shared nodes at a time.
2. There, `contest` finds the split that each node chooses without each of its rows, helped by
   `scoring`, `tiers` and `reorder`. `forks` turns each choice into a rule.
3. `unfold` makes an ordinary forest of the result, and `outcomes` compares it with the original.
"""
