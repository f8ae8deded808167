"""Builds ships, and sends them out to mine along a straight line and back."""

import random

from kaggle_environments.envs.kore_fleets.helpers import Board, ShipyardAction


def agent(observation, configuration):
    me = Board(observation, configuration).current_player
    kore = me.kore
    for shipyard in me.shipyards:
        if shipyard.ship_count >= 8:
            plan = random.choice(["N4S", "S4N", "E4W", "W4E"])
            shipyard.next_action = ShipyardAction.launch_fleet_with_flight_plan(8, plan)
        elif ships := min(shipyard.max_spawn, int(kore // configuration.spawnCost)):
            shipyard.next_action = ShipyardAction.spawn_ships(ships)
            kore -= ships * configuration.spawnCost
    return me.next_actions
