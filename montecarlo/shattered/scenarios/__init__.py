"""The Shattered World scenarios, one module each."""
