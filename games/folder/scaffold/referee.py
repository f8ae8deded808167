"""The referee: it reads and writes one JSON object a line. Print anything else to standard error."""

import json


def order(do: str, **details: object) -> None:
    print(json.dumps({"do": do, **details}), flush=True)


match = json.loads(input())  # It also has "seed", and "map" if the game has a maps/ folder.
seats = range(match["seats"])
scores = [0 for _ in seats]
faults: dict[int, dict] = {}
picks: dict[int, int] = {}
order("frame", frame={"picks": [None for _ in seats], "scores": scores})

for turn in range(1, match["max_turns"] + 1):
    playing = [seat for seat in seats if seat not in faults]
    if len(playing) < 2:
        break
    # Everyone is told before anyone is asked, so the moves are simultaneous.
    for seat in playing:
        order("send", seat=seat, text=" ".join(str(pick) for other, pick in picks.items() if other != seat) + "\n")
    picks = {}
    for seat in playing:
        # The first turn includes the bot's start.
        order("receive", seat=seat, seconds=3 if turn == 1 else match["turn_seconds"])
        answer = json.loads(input())
        if answer["fault"]:
            faults[seat] = {"fault": answer["fault"], "detail": f"{answer['detail']} on turn {turn}"}
        elif answer["lines"][0].strip() in list("123456789"):
            picks[seat] = int(answer["lines"][0].strip())
        else:
            faults[seat] = {"fault": "illegal", "detail": f"picked no number from 1 to 9 on turn {turn}"}
    if unique := [seat for seat, pick in picks.items() if list(picks.values()).count(pick) == 1]:
        winner = min(unique, key=picks.get)
        scores[winner] += picks[winner]
    order("frame", frame={"picks": [picks.get(seat) for seat in seats], "scores": scores})

merit = [-1 if seat in faults else scores[seat] for seat in seats]
ranks = [1 + sum(other > own for other in merit) for own in merit]
order("finish", seats=[{"rank": ranks[seat], "score": scores[seat], **faults.get(seat, {})} for seat in seats])
