"""Players by name, random streams, and many matches at once."""
