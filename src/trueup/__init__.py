"""Find where agent instructions, role templates and requirements stopped being true."""

__version__ = "0.1.0"
