"""Strategic movement, hex by hex."""
