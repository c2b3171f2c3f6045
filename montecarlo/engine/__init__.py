"""Records a scenario's rules once, and samples, solves or narrates that record. It knows no game."""
