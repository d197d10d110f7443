"""What opens over a screen: forms, pickers and notices."""
