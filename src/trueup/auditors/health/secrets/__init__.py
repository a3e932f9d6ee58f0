"""Finding credentials, literal signing keys, and the variables that code reads."""
