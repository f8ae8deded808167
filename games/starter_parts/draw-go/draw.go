// Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
//
//	Draw(Drawing{"line": []Point{{0, 0}, {3, 4}}, "arrow": true, "color": "red"})
//	Draw(Drawing{"circle": Point{3, 4}, "radius": 2})
//	Draw(Drawing{"cell": Point{3, 4}})
//	Draw(Drawing{"text": "wait here", "at": Point{3, 4}})
//	Draw(Drawing{"numbers": map[string]float64{"score": 0.4}})

package main

import (
	"encoding/json"
	"fmt"
	"os"
)

type Point [2]float64

type Drawing map[string]interface{}

func Draw(drawing Drawing) {
	if text, err := json.Marshal(drawing); err != nil {
		fmt.Fprintln(os.Stderr, "Not drawn:", err)
	} else {
		fmt.Fprintf(os.Stderr, "@draw %s\n", text)
	}
}
