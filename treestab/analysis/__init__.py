"""One analysis for each command. They return frozen results and print nothing."""
