"""Movement in combat time."""
