from .player import Player
class Ensemble(Player): pass
