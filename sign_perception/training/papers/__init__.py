"""Training for the systems of the triangle paper and the LSE paper, as the papers describe it."""
