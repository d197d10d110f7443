"""The console. It reaches the store only through `console.service`."""
