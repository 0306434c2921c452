"""The command line: parse, call the library, render, set the exit code."""
