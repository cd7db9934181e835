"""The benchmark on one game: python scripts/benchmark_stones.py [benchmark options]"""

import sys

from gym_matrixgames.cli import main

if __name__ == "__main__":
    main(["benchmark", "--game", "stones", *sys.argv[1:]])
