"""What every folder needs, and what knows nothing of games: specs, limits and safe files."""
