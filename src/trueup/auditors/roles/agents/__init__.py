"""Claude Code subagents and Copilot custom agents."""
