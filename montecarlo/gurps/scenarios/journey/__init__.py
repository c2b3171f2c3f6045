"""gurps.journey: one party through several scenes."""
