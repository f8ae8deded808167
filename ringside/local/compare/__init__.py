"""Many games on this machine, to measure a bot: `game_pool` plays them on all cores, and the others judge them."""
