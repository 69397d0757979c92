"""What runs the course: the command line, the book build, release and grading."""
