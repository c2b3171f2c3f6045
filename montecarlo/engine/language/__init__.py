"""The words that rules are written in, and the record that they leave of their arithmetic."""
