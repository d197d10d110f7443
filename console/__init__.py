"""Lessondesk. docs/architecture.md lists the few modules that scripts may import."""

__version__ = "1.1.0"
