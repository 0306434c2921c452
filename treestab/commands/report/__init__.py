"""`report`: the other analyses of one tree, gathered for a reviewer."""
