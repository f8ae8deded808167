package main

import (
	"bufio"
	"os"
)

func main() {
	note, _ := os.ReadFile("read/note")
	os.WriteFile("write/note", append(note, '+'), 0o644)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if lines.Text() == "go" {
			os.Stdout.WriteString("go\n")
		}
	}
}
