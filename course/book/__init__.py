"""Build the book: run its pages, check what they show, and render a site that works offline."""
