"""The ways of reaching the RPCs: one transport a backend."""
