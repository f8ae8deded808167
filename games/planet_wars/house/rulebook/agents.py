"""Every planet proposes the first rule in the book that fits it. The most urgent proposal is carried out, and so on."""

from __future__ import annotations

from planetwars import ENEMY, ME, NOBODY, Forecast, Game, Planet

HORIZON = 30
NEIGHBOURS = 12

Action = tuple[Planet, int]  # Where to send ships, and how many.


class Agent:
    def __init__(self, planet: Planet, forecasts: list[Forecast]) -> None:
        self.planet = planet
        self.forecasts = forecasts
        self.enemy = planet.nearest(ENEMY)
        self.spare = forecasts[planet.id].spare()
        self.near = [
            (other, planet.distance[other.id], forecasts[other.id])
            for other in planet.neighbours[:NEIGHBOURS]
            if planet.distance[other.id] < HORIZON
        ]

    def guard(self) -> int:
        """Ships to keep at home in case the nearest enemy planet sends everything."""
        if self.enemy is None:
            return 0
        return max(0, self.enemy.ships - self.planet.growth * self.planet.distance[self.enemy.id])


def rescue(agent: Agent) -> Action | None:
    """Save a neighbour that is about to fall."""
    for other, trip, future in agent.near:
        if future.owners[trip - 1] == ME and future.owners[-1] == ENEMY:
            return other, min(agent.spare, future.need(future.owners.index(ENEMY, trip)))
    return None


def steal(agent: Agent) -> Action | None:
    """Land just after the enemy has paid for an unowned planet."""
    for other, trip, future in agent.near:
        just_taken = other.owner == NOBODY and future.owners[trip - 1] == future.owners[-1] == ENEMY
        if just_taken and 0 < future.need(trip) <= agent.spare:
            return other, future.need(trip)
    return None


def expand(agent: Agent) -> Action | None:
    """Take the unowned planet on our side that pays back soonest."""
    budget = agent.spare - agent.guard()
    choices = []
    for other, trip, future in agent.near:
        if future.owners[-1] == NOBODY and other.growth and (ships := future.need(trip)) <= budget:
            rival = other.nearest(ENEMY)
            if rival is None or trip <= other.distance[rival.id]:
                choices.append((trip + ships / other.growth, other.id, other, ships))
    return min(choices)[2:] if choices and min(choices)[0] < HORIZON else None


def attack(agent: Agent) -> Action | None:
    """Hit the nearest enemy planet that we can take alone, with everything."""
    for other, trip, future in agent.near:
        if future.owners[trip] == future.owners[-1] == ENEMY and future.need(trip) <= agent.spare:
            return other, agent.spare
    return None


def advance(agent: Agent) -> Action | None:
    """Pass a full garrison to a friend that is nearer to the enemy, or failing that attack from afar."""
    if agent.enemy is None or agent.spare - agent.guard() < 30:
        return None
    front = agent.planet.distance[agent.enemy.id]
    for other, trip, _ in agent.near:
        if other.owner == ME and max(trip, other.distance[agent.enemy.id]) < front:
            return other, agent.spare - agent.guard()
    return (agent.enemy, agent.spare) if agent.spare > agent.enemy.ships + agent.enemy.growth * front else None


BOOK = (rescue, steal, expand, attack, advance)


def propose(agent: Agent) -> tuple[int, int, Planet, Action] | None:
    """Earlier rules are more urgent, and of two planets with the same idea the nearer should act."""
    for urgency, rule in enumerate(BOOK if agent.spare else ()):
        if (action := rule(agent)) and action[1] > 0:
            return urgency, agent.planet.distance[action[0].id], agent.planet, action
    return None


def play_turn(game: Game) -> None:
    forecasts = [game.forecast(planet, HORIZON) for planet in game.planets]
    proposals = {planet: propose(Agent(planet, forecasts)) for planet in game.owned_by(ME)}
    while any(proposals.values()):
        _, _, source, (target, ships) = min(filter(None, proposals.values()), key=lambda proposal: proposal[:2])
        game.send(source, target, ships)
        for planet in (source, target):
            forecasts[planet.id] = game.forecast(planet, HORIZON)
        for planet, proposal in proposals.items():
            if proposal and (planet is source or proposal[3][0] is target):
                proposals[planet] = propose(Agent(planet, forecasts))
