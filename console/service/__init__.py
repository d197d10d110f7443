"""The one client of the store, shared by the console, the commands and the agents' tools."""
