"""Bids for one lot a night, and sends an empty truck to each stop of a waiting lot in the order given."""

from kaggle_environments.envs.kargo.kargo import segments_of


def agent(observation, configuration):
    if observation.phase == "CONTRACTS":
        lots = [lot for lot in observation.market.get("listings", []) if not lot.get("bulk")]
        return {"bids": [[lot.id, lot.reserve] for lot in lots[:1]]}
    if observation.phase == "DRIVING":
        waiting = [lot.id for lot in observation.private.get("lots", []) if lot.status == "AT_DOCK"]
        empty = [truck.id for truck in observation.private.trucks if not truck.carrying and not truck.get("load")]
        orders = {}
        while waiting and empty:
            lot = waiting.pop()
            route = [segment["id"] for segment in segments_of(observation, [lot])]
            orders[empty.pop()] = {"load": [lot], "route": route, "then": "RETURN"}
        return {"trucks": orders}
    return {}
