"""Keep submissions and marks in a results folder that nbgrader can open."""
