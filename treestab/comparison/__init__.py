"""The one comparison of trees with an original."""
