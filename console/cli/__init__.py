"""The commands. `table.py` lists them, and says how to add one."""
