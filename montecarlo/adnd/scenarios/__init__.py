"""The AD&D scenarios, one module each."""
