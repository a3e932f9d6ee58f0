"""Configuration, choice of auditors, base subtraction and suppression."""
