"""Keeping the local lessons.json in step with the store, which is the authority."""
