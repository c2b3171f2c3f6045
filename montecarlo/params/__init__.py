"""Parameters: their declaration, units, overrides, rosters and error messages."""
