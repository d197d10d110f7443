"""Files that people and other tools keep: reading them as they are saved, and writing safely."""
