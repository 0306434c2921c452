"""What users can ask for. Imports neither NumPy nor pandas, so that `--help` is quick."""
