// Each planet sends just enough ships to take its nearest target. Change playTurn to make the bot your own.
package main

func playTurn(game *Game) {
	claimed := map[int]bool{}
	for _, fleet := range game.Fleets {
		if fleet.Owner == Me {
			claimed[fleet.Destination] = true
		}
	}
	for _, source := range game.Planets {
		if source.Owner != Me {
			continue
		}
		var target *Planet
		for _, other := range game.Planets {
			if other.Owner == Me || claimed[other.ID] {
				continue
			}
			if target == nil || source.Distance(other) < source.Distance(target) {
				target = other
			}
		}
		if target == nil {
			continue
		}
		needed := target.Ships + 1
		if target.Owner == Enemy {
			needed += target.Growth * source.Distance(target)
		}
		if needed <= source.Ships {
			game.Send(source, target, needed)
			claimed[target.ID] = true
		}
	}
}

func main() {
	Run(playTurn)
}
