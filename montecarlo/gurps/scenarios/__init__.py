"""The GURPS scenarios, one module each."""
