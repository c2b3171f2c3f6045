"""The intermediate representation: a graph of operations, each with a proved range."""
