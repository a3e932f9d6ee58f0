"""CrewAI crews: `agents.yaml` and `tasks.yaml`, against the class that loads them."""
