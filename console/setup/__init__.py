"""Getting started and staying healthy: connecting, login, doctor, the demo, the owner's tools."""
