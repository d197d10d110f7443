"""Where a script starts: `open_service(load_settings())` gives it a `Service`."""

from console.setup.connect import open_service

__all__ = ["open_service"]
