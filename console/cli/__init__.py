"""The commands. `registry.py` lists them, and says how to add one."""
