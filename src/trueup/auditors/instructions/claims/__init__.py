"""Claims that history can prove false: one driver, and a module for each kind of claim."""
