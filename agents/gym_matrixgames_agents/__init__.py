"""Every handwritten player of gym-matrixgames, one family a file.

The public names are in `__init__.pyi`. The modules that hold them may be rearranged, and each is
imported when one of its names is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
