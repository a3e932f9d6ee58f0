"""What every command needs from the command line: shared flags, output, questions and progress."""
