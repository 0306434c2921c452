"""Self-contained pages: inline styles and SVG, no scripts, no network."""
