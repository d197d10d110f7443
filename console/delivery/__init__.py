"""What agents are given, and when."""
