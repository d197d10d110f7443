"""Measuring the guard and search on labelled files."""
