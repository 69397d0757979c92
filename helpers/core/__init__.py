"""What the methods share: reading rows and models, predicting, scoring and showing results."""
