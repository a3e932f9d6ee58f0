"""The only code that runs git or reads audited files."""
