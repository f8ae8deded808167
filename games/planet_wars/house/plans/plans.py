"""What `tree` and `beam` search through: sets of orders for this turn, and a score for each set."""

from planetwars import ENEMY, ME, Fleet, Forecast, Game, Planet

HORIZON = 30
SIGN = (0, 1, -1)

Order = tuple[Planet, Planet, int]
Plan = frozenset[Order]  # A set, so the same orders reached in another sequence hash to the same plan.


class Plans:
    def __init__(self, game: Game, caution: float) -> None:
        """`caution` is how much of the nearest enemy's garrison each planet should be ready to meet."""
        self.game = game
        self.caution = caution
        self.incoming = {planet: game.bound_for(planet) for planet in game.planets}
        self.forecasts = {planet: Forecast(planet, self.incoming[planet], HORIZON) for planet in game.planets}
        self.spare = {planet: self.forecasts[planet].spare() for planet in game.owned_by(ME)}
        self.orders = self._sensible_orders()
        self._values: dict[tuple, float] = {}

    def _sensible_orders(self) -> list[Order]:
        """Orders that win or save a planet single-handed, those that pay back soonest first."""
        rated = []
        targets = [planet for planet in self.game.planets if self.forecasts[planet].owners[-1] != ME]
        for source, spare in self.spare.items():
            for target in targets if spare else ():
                trip = source.distance[target.id]
                forecast = self.forecasts[target]
                if trip < HORIZON:
                    ships = forecast.need(trip) or forecast.need(forecast.owners.index(ENEMY, trip))
                    if ships <= spare:
                        gain = target.growth * (2 if forecast.owners[-1] == ENEMY else 1)
                        rated.append((trip + ships / (gain + 0.1), (source, target, ships)))
        return [order for _, order in sorted(rated, key=lambda pair: pair[0])]

    def extensions(self, plan: Plan, most: int) -> list[Plan]:
        """The plan with one more order, for each of the most promising orders that it can still afford."""
        spare = self.spare.copy()
        taken = set()
        longer = []
        for source, target, ships in plan:
            spare[source] -= ships
            taken.add(target)
        for order in self.orders:
            source, target, ships = order
            if target not in taken and ships <= spare[source]:
                longer.append(plan | {order})
                if len(longer) == most:
                    break
        return longer

    def score(self, plan: Plan) -> float:
        """How much the plan adds to our lead in ships at the horizon."""
        leaving: dict[Planet, int] = {}
        score = 0.0
        for source, target, ships in plan:
            leaving[source] = leaving.get(source, 0) + ships
            score += self._value(target, 0, ships, source.distance[target.id]) - self._value(target)
        return score + sum(self._value(source, ships) - self._value(source) for source, ships in leaving.items())

    def _value(self, planet: Planet, leaving: int = 0, landing: int = 0, trip: int = 0) -> float:
        key = (planet, leaving, landing, trip)
        if key not in self._values:
            fleets = [*self.incoming[planet], Fleet(ME, landing, 0, planet.id, trip, trip)]
            future = Forecast(planet, fleets, HORIZON, leaving)
            value = SIGN[future.owners[-1]] * future.ships[-1]
            self._values[key] = value - self._risk(planet, future, trip)
        return self._values[key]

    def _risk(self, planet: Planet, future: Forecast, ours_from: int) -> float:
        """The growth that we stand to lose if the nearest enemy planet can simply take this one."""
        enemy = planet.nearest(ENEMY)
        if enemy is None or future.owners[-1] != ME:
            return 0
        turn = min(HORIZON, max(planet.distance[enemy.id], ours_from + 1))
        return planet.growth * (HORIZON - turn) * 2 if enemy.ships * self.caution > future.ships[turn] else 0

    def carry_out(self, plan: Plan) -> None:
        for source, target, ships in plan:
            self.game.send(source, target, ships)
