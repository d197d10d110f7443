"""One module a screen. A screen owns its keys, its help and its calls to the service."""
