"""Reading a role template by its clauses: who is told to send what to whom, and when."""
