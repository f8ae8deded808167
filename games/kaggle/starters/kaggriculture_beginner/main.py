"""Grows wheat on the tile where the farmer stands."""

DAYS_TO_GROW = 4


def agent(observation, configuration):
    farm = observation.farms[observation.player]
    x, y = farm.farmer
    tile = farm.tiles[y][x]
    market = [] if farm.seeds.get("WHEAT") else [["BUY_SEED", "WHEAT", 1]]
    if tile is None:
        work = ["PLANT", "WHEAT"]
    elif observation.day - tile.planted_day >= DAYS_TO_GROW:
        work = ["HARVEST"]
    else:
        work = ["WATER"]
    return {"farmer": work, "market": market}
