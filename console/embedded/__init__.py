"""The private Postgres: its programs, its server, and the folder that holds a store."""
