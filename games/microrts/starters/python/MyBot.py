"""One worker harvests, the base makes more, and the rest attack."""

from microrts import Turn, turns


def play(turn: Turn) -> None:
    bases = [unit for unit in turn.mine if unit.type == "Base"]
    workers = [unit for unit in turn.mine if unit.type == "Worker"]
    harvesters = workers[:1] if bases and turn.resources else []
    for unit in turn.idle:
        if unit.type == "Base":
            turn.make(unit, "Worker")
        elif unit in harvesters:
            turn.harvest(unit, bases if unit.carried else turn.resources)
        elif turn.types[unit.type]["canAttack"]:
            turn.attack(unit, turn.enemies)


for each in turns():
    play(each)
