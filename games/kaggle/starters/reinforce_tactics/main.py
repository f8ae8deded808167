"""Recruits a warrior at each empty building. Moving and attacking are left to you."""


def agent(observation, configuration):
    me = observation.player + 1
    taken = {(unit.x, unit.y) for unit in observation.units}
    orders = []
    for place in observation.structures:
        if place.owner == me and place.type == "b" and (place.x, place.y) not in taken:
            orders.append({"type": "create_unit", "unit_type": "W", "x": place.x, "y": place.y})
    return [*orders, {"type": "end_turn"}]
