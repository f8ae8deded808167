"""Walks the factory north, and jumps when a wall is in the way. It builds nothing."""

FACTORY = 0
NORTH_WALL = 1


def agent(observation, configuration):
    actions = {}
    for uid, (kind, column, row, _energy, owner, *_cooldowns) in observation.robots.items():
        if owner == observation.player and kind == FACTORY:
            cell = (row - observation.southBound) * configuration.width + column
            is_blocked = 0 <= cell < len(observation.walls) and observation.walls[cell] & NORTH_WALL
            actions[uid] = "JUMP_NORTH" if is_blocked else "NORTH"
    return actions
