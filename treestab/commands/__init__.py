"""What each command works out. Commands return frozen results and print nothing."""
