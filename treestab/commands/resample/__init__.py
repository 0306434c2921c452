"""`resample`: how often the tree comes back from other samples."""
