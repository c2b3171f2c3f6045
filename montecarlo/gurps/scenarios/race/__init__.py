"""gurps.race: a march against the clock, and then a fight."""
