"""The commands. `console.cli.registry` lists them, and imports only the one that is run."""
