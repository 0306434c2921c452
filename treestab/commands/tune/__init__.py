"""`tune`: cross-validation of trees of several sizes."""
