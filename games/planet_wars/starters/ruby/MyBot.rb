# Each planet sends just enough ships to take its nearest target. Change play_turn to make the bot your own.
require_relative "planetwars"

def play_turn(game)
  claimed = game.fleets.select { |fleet| fleet.owner == ME }.map(&:destination)
  game.planets.select { |planet| planet.owner == ME }.each do |source|
    targets = game.planets.reject { |other| other.owner == ME || claimed.include?(other.id) }
    target = targets.min_by { |other| source.distance(other) }
    next unless target

    needed = target.ships + 1
    needed += target.growth * source.distance(target) if target.owner == ENEMY
    next if needed > source.ships

    game.send_ships(source, target, needed)
    claimed << target.id
  end
end

Game.run { |game| play_turn(game) }
