"""A GURPS character, and the values derived from his attributes."""
