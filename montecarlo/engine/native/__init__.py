"""The compiled back end: turns recorded nodes into machine code on vectors, through llvmlite."""
