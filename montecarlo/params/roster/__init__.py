"""Rosters: a spreadsheet with a row for each member of a party or a side, for any group of parameters."""
