"""The compiled path: the only code that imports Numba. Import it late.

Each player class is compiled once, to a C function over a block of memory that holds its
attributes. The loops are compiled once too, and reach the players through function pointers.
So any two players can meet without compiling anything for the pair, and a player that does not
compile takes part through a callback.
"""
