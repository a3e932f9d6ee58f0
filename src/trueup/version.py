"""The version, for modules that can't import the Python API above them."""

__version__ = "0.1.0"
