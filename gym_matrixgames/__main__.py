"""python -m gym_matrixgames"""

from .cli import main

if __name__ == "__main__":
    main()
