"""`diff`: what a data refresh did, why, and whether that is unusual."""
