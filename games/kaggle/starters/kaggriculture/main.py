"""Grows wheat on the tile where the farmer stands, and sells what reaches the shed."""

DAYS_TO_GROW = 4


def agent(observation, configuration):
    farm = observation.farms[observation.player]
    x, y = farm.farmer
    tile = farm.tiles[y][x]
    market = [["SELL", item, count] for item, count in observation.private.shed.items() if count]
    if not observation.private.seeds.get("WHEAT"):
        market.append(["BUY_SEED", "WHEAT", 1])
    if tile is None:
        work = ["PLANT", "WHEAT"]
    elif "planted_day" not in tile:
        work = ["DIG"]
    elif observation.day - tile.planted_day >= DAYS_TO_GROW:
        work = ["HARVEST"]
    else:
        work = ["WATER"]
    return {"farmer": work, "hands": [], "market": market}
