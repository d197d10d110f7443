"""Pure functions from models and a width to lines of text."""
