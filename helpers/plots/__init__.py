"""The pictures of the results, and the style that they share."""
