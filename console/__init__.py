"""Lessondesk. The Python modules are private: programs use `--json`, the RPCs or MCP."""

__version__ = "1.0.0"
