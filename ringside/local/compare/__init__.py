"""Many games on this machine, to measure a bot: `arena` plays them on all cores, and the others judge them."""
