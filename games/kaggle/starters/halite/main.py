"""Founds a shipyard and keeps one ship, which mines rich cells and comes home when it is full."""

import random

from kaggle_environments.envs.halite.helpers import Board, ShipAction, ShipyardAction


def towards(start, goal):
    if start.x != goal.x:
        return ShipAction.EAST if goal.x > start.x else ShipAction.WEST
    return ShipAction.NORTH if goal.y > start.y else ShipAction.SOUTH


def agent(observation, configuration):
    me = Board(observation, configuration).current_player
    if me.shipyards and not me.ships:
        me.shipyards[0].next_action = ShipyardAction.SPAWN
    for ship in me.ships:
        if not me.shipyards:
            ship.next_action = ShipAction.CONVERT
        elif ship.halite > 300:
            ship.next_action = towards(ship.position, me.shipyards[0].position)
        elif ship.cell.halite < 50:
            ship.next_action = random.choice(ShipAction.moves())
    return me.next_actions
