"""Check both sources: python scripts/reproduce.py [--out DIR]"""

import sys

from gym_matrixgames.cli import main

if __name__ == "__main__":
    main(["reproduce", *sys.argv[1:]])
