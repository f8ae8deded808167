"""Modules that never call one another. Each reads the blackboard, and posts or sharpens tasks on it.

A task says what to do, where, and who does it. It starts vague: strategy knows only what, targeting adds where,
muster adds who, and dispatch turns a complete task into orders.
"""

from collections import namedtuple

from planetwars import ENEMY, ME, NOBODY, Game, Planet

HORIZON = 30

Opening = namedtuple("Opening", "expand_from attack_from guard all_in")
Task = namedtuple("Task", "what where who", defaults=(None, None))


class Blackboard:
    def __init__(self, game: Game, opening: Opening) -> None:
        self.game = game
        self.opening = opening
        self.forecasts = {}
        self.spare: dict[Planet, int] = {}
        self.guards: dict[Planet, int] = {}
        self.tasks: list[Task] = []  # Most urgent first.


def scouting(board: Blackboard) -> None:
    board.forecasts = {planet: board.game.forecast(planet, HORIZON) for planet in board.game.planets}
    for planet in board.game.owned_by(ME):
        enemy = planet.nearest(ENEMY)
        danger = enemy.ships - planet.growth * planet.distance[enemy.id] if enemy else 0
        board.spare[planet] = board.forecasts[planet].spare()
        board.guards[planet] = max(0, int(danger * board.opening.guard))


def strategy(board: Blackboard) -> None:
    turn = board.game.turn
    opening = board.opening
    board.tasks.append(Task("defend"))
    if turn >= opening.expand_from:
        board.tasks.append(Task("expand"))
    if turn >= opening.attack_from:
        board.tasks += [Task("attack"), Task("advance")]


def targeting(board: Blackboard) -> None:
    places: dict[str, list[Planet]] = {"defend": [], "expand": [], "attack": [], "advance": []}
    payback = {}
    for planet, future in board.forecasts.items():
        friend = planet.nearest(ME)
        enemy = planet.nearest(ENEMY)
        trip = planet.distance[friend.id] if friend else HORIZON
        payback[planet] = trip + future.ships[min(trip, HORIZON)] / (planet.growth + 0.1)
        if future.owners[-1] == ENEMY:
            places["defend" if planet.owner == ME else "attack"].append(planet)
        elif future.owners[-1] == NOBODY and payback[planet] < HORIZON:
            if enemy is None or trip <= planet.distance[enemy.id]:
                places["expand"].append(planet)
        elif planet.owner == ME and enemy:
            places["advance"].append(planet)
    board.tasks = [
        task._replace(where=planet) for task in board.tasks for planet in sorted(places[task.what], key=payback.get)
    ]


def muster(board: Blackboard) -> None:
    staffed = []
    for task in board.tasks:
        who = _convoy(board, task.where) if task.what == "advance" else _force(board, task)
        for source, _, ships in who:
            board.spare[source] -= ships
        staffed.append(task._replace(who=who))
    board.tasks = staffed


def _force(board: Blackboard, task: Task) -> list[tuple[Planet, Planet, int]]:
    """Ships from the nearest few planets, if together they are enough when the last of them lands."""
    target = task.where
    future = board.forecasts[task.where]
    who = []
    gathered = 0
    for source in [planet for planet in target.neighbours if planet.owner == ME][:3]:
        trip = source.distance[target.id]
        ships = board.spare[source] - (0 if task.what == "defend" else board.guards[source])
        if trip > HORIZON or ships <= 0:
            continue
        if task.what == "attack" and future.owners[trip - 1] == NOBODY:
            continue  # Let the enemy pay for it first.
        need = future.need(trip) or future.need(future.owners.index(future.owners[-1], trip))
        if gathered + ships >= need:
            return [*who, (source, target, ships if task.what == "attack" else max(0, need - gathered))]
        who.append((source, target, ships))
        gathered += ships
    return who if board.opening.all_in else []


def _convoy(board: Blackboard, source: Planet) -> list[tuple[Planet, Planet, int]]:
    """Idle ships move to a friend that is nearer to the enemy. The guard goes too, since it can do its job there."""
    enemy = source.nearest(ENEMY)
    front = source.distance[enemy.id]
    ships = board.spare[source]
    for friend in source.neighbours if ships >= 5 else ():
        if friend.owner == ME and max(friend.distance[source.id], friend.distance[enemy.id]) < front:
            return [(source, friend, ships)]
    return []


def dispatch(board: Blackboard) -> None:
    for task in board.tasks:
        for source, destination, ships in task.who:
            board.game.send(source, destination, ships)


def play(game: Game, opening: Opening) -> None:
    board = Blackboard(game, opening)
    for module in (scouting, strategy, targeting, muster, dispatch):
        module(board)
