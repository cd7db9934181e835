"""Rules and exact solutions: matrix games, the stone game, the catalogue and game files."""
