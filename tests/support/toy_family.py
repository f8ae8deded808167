"""A plug-in family of ninety toy games, and one game by itself. Each bot says a number, and the highest wins."""

from pathlib import Path

from games.interface import (
    Family,
    Game,
    GameMap,
    HouseBot,
    InputError,
    Member,
    MissingEngine,
    Outcome,
    PageViewer,
    RecordedMatch,
    RecordFormat,
    Scoring,
    SeatFault,
    SeatOutcome,
)

HOUSE = Path(__file__).with_name("toy_house") / "random"
BUILT = []
PAGE = b"""<!doctype html><title>Bids</title><p id="bids"></p><p id="record"></p><p id="theme"></p><script>
addEventListener("message", ({ data }) => {
  if (data.theme) document.getElementById("theme").textContent = data.theme.dark ? "dark" : "light";
  if (data.ringside === "seek") parent.postMessage({ turn: data.turn }, "*");
  if (data.ringside !== "replay") return;
  document.body.style.color = data.theme.text;
  document.getElementById("bids").textContent = data.seats.map(({ name }) => name).join(" v ");
  document.getElementById("record").textContent = data.record;
  parent.postMessage({ turn: data.turn }, "*");
});
parent.postMessage({ ready: true }, "*");
</script>"""


def outcome_of(names, bids, sides=None):
    totals = [sum(bid for bid, of in zip(bids, sides, strict=True) if of == side) for side in sides or ()] or bids
    seats = [
        SeatOutcome(1 + sum(other > total for other in totals), bid, side=side)
        for bid, total, side in zip(bids, totals, sides or [None] * len(bids), strict=True)
    ]
    record = " ".join(f"{name}={bid}" for name, bid in zip(names, bids, strict=True)) + "\n"
    return Outcome(seats, 1, "The bids are in.", ["No bids yet", str(bids)], record=record.encode())


def bid_of(seat):
    seat.send("bid\n")
    try:
        return int(seat.receive(30)[0])
    except (SeatFault, ValueError):
        return -99


def referee(sides=None):
    return lambda match: outcome_of([seat.name for seat in match.seats], list(map(bid_of, match.seats)), sides)


def read(content):
    for number, line in enumerate(content.decode().splitlines(), start=1):
        if line.startswith("#"):
            continue
        if not all(word.count("=") == 1 for word in line.split()):
            raise InputError(f"Line {number} is not NAME=BID.")
        names, bids = zip(*(word.split("=") for word in line.split()), strict=True)
        outcome = outcome_of(names, list(map(int, bids)), (0, 0, 1, 1) if len(names) == 4 else None)
        yield RecordedMatch(names, outcome.seats, lambda outcome=outcome: outcome, turns=1, ending=outcome.ending)


def not_installed():
    raise MissingEngine("Run `ringside games install toys` first.")


def toy(slug, fewest=2, most=2, play=None, **more):
    title = slug.rpartition("/")[2].replace("_", " ").title()
    bots = {"house_bots": {"random": HouseBot([HOUSE], "Bids 1.")}, "starters": {"python": [HOUSE]}}
    maps = [GameMap("table", "")]
    return Game(slug, title, "Bid.", "Bid.", fewest, most, 1, 1, play or referee(), maps.copy, str, **bots, **more)


BIDS = RecordFormat("Bids", ".bids", joins=True, read=read)
TEAMS = {"fewest": 4, "most": 4, "scoring": Scoring.TEAMS, "trial_opponent": "random"}
FEATURED = {
    "high_bid": {"record": BIDS, "page_viewer": PageViewer(lambda: PAGE, wants_record=True)},
    "side_by_side": TEAMS | {"play": referee((0, 0, 1, 1)), "record": BIDS},
}
OTHERS = {
    "across": TEAMS | {"play": referee((0, 1, 0, 1))},
    "declared": TEAMS | {"play": referee((0, 1, 0, 1)), "sides": [(0, 1, 0, 1)]},
    "alone": {"fewest": 1, "most": 1, "scoring": Scoring.SOLO, "trial_opponent": "random"},
    "crowd": {"fewest": 1, "most": 4, "seat_counts": (1, 2, 4), "scoring": Scoring.FREE_FOR_ALL},
    "unseen": {"page_viewer": PageViewer(not_installed)},
    **{f"copy_{number}": {} for number in range(83)},
}


def members():
    return [Member(name, name.replace("_", " ").title(), "Bid.", name in FEATURED) for name in OTHERS | FEATURED]


def build(name):
    BUILT.append(name)
    return toy(f"toys/{name}", **(FEATURED | OTHERS)[name])


def member_of_record(content):
    first = content.partition(b"\n")[0].decode()
    return first.removeprefix("# ") if first.startswith("# ") else None


FAMILY = Family("toys", "Toys", "Ninety small games.", members, build, ".bids", member_of_record)
GAME = toy("lots", record=RecordFormat("Lots", ".lots", joins=True, read=read))
