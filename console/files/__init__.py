"""Turning a file into text, and replacing a file safely."""
