"""The face that coding agents use: MCP tools and hooks."""
