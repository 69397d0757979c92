"""Find the submissions in what an instructor hands over, and account for every file."""
