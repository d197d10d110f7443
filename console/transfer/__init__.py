"""Import and export. `formats/` has a reader for each format."""
