"""Every leave-one-out tree, exactly, with the work shared between rows."""
