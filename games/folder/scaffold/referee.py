"""The referee. Ringside lays ringside_referee.py beside it, and "Adding a game" lists what that offers."""

from ringside_referee import Match

match = Match()
numbers = [str(number) for number in range(1, match.options["highest"] + 1)]
scores = [0 for _ in match.seats]
picks = [None for _ in match.seats]
match.frame({"picks": picks, "scores": scores})

for _ in range(match.max_turns):
    if len(match.playing) < 2:
        break
    # Everyone is told before anyone is asked, so the moves are simultaneous.
    for seat in match.playing:
        seat.send(" ".join(str(pick) for other, pick in enumerate(picks) if pick and other != seat.number))
    picks = [None for _ in match.seats]
    for seat in match.playing:
        answer = seat.receive(legal=numbers)  # None if the bot crashed or was late. That fault is recorded for you.
        if answer is not None and answer.strip() in numbers:
            picks[seat.number] = int(answer)
        else:
            seat.forfeit(f"picked no number from 1 to {numbers[-1]}")
    if unique := [pick for pick in picks if pick and picks.count(pick) == 1]:
        scores[picks.index(min(unique))] += min(unique)
    match.frame({"picks": picks, "scores": scores})

match.finish(scores)  # The higher score wins, and bots with a fault come last.
