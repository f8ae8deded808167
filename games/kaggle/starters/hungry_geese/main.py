"""Steps onto a free cell, and onto food if there is any. A goose may not turn straight back."""

import random

MOVES = {"NORTH": (-1, 0), "SOUTH": (1, 0), "WEST": (0, -1), "EAST": (0, 1)}
came_from = None


def agent(observation, configuration):
    global came_from
    head = observation.geese[observation.index][0]
    row, column = divmod(head, configuration.columns)
    taken = {cell for goose in observation.geese for cell in goose}
    worth = {}
    for move, (down, right) in MOVES.items():
        cell = (row + down) % configuration.rows * configuration.columns + (column + right) % configuration.columns
        worth[move] = (cell != came_from, cell not in taken, cell in observation.food, random.random())
    came_from = head
    return max(worth, key=worth.get)
