"""Run a submission in a process of its own, and collect its answers."""
