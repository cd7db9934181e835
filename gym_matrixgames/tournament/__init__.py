"""A round robin, also of a class's submissions."""
