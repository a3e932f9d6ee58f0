"""tmux-a2a-postman: loading a configuration as its daemon does, and the rules about it."""
