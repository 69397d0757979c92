"""From whatever was handed in to the steps to run and the answers to show."""
