"""Looking into models: their cost, their heat maps and their gates."""
