// A small kit for Planet Wars bots. Write a function that takes a Game and gives orders, and pass it to Run.

package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strings"
)

const (
	Nobody = 0
	Me     = 1
	Enemy  = 2
)

type Planet struct {
	ID                   int
	X, Y                 float64
	Owner, Ships, Growth int
}

// Distance is the turns of flight to another planet.
func (planet *Planet) Distance(other *Planet) int {
	dx, dy := planet.X-other.X, planet.Y-other.Y
	return int(math.Ceil(math.Sqrt(dx*dx + dy*dy)))
}

type Fleet struct {
	Owner, Ships        int
	Source, Destination int // Planet ids.
	Trip, TurnsLeft     int
}

type Game struct {
	Turn    int       // The first turn is 1.
	Planets []*Planet // By id.
	Fleets  []Fleet
}

// Send launches a fleet, which shows in Fleets at once. An order that would forfeit is cut down or dropped.
func (game *Game) Send(source, destination *Planet, ships int) {
	if ships > source.Ships {
		ships = source.Ships
	}
	if source.Owner != Me || source == destination || ships <= 0 {
		return
	}
	trip := source.Distance(destination)
	source.Ships -= ships
	game.Fleets = append(game.Fleets, Fleet{Me, ships, source.ID, destination.ID, trip, trip})
	fmt.Println(source.ID, destination.ID, ships)
}

// Run plays a whole game. Log to os.Stderr: anything on os.Stdout is read as an order.
func Run(playTurn func(*Game)) {
	game := &Game{Turn: 1}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		switch kind, fields, _ := strings.Cut(input.Text(), " "); kind {
		case "P":
			p := &Planet{ID: len(game.Planets)}
			fmt.Sscan(fields, &p.X, &p.Y, &p.Owner, &p.Ships, &p.Growth)
			game.Planets = append(game.Planets, p)
		case "F":
			var f Fleet
			fmt.Sscan(fields, &f.Owner, &f.Ships, &f.Source, &f.Destination, &f.Trip, &f.TurnsLeft)
			game.Fleets = append(game.Fleets, f)
		case "go":
			playTurn(game)
			fmt.Println("go")
			game = &Game{Turn: game.Turn + 1}
		}
	}
}
