"""What the clients' settings name: programs, paths, and skills, agents and servers."""
