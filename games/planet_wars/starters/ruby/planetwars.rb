# A small kit for Planet Wars bots. Give Game.run a block that takes a Game and gives orders.

NOBODY = 0
ME = 1
ENEMY = 2

Planet = Struct.new(:id, :x, :y, :owner, :ships, :growth) do
  # Turns of flight to another planet.
  def distance(other)
    dx = x - other.x
    dy = y - other.y
    Math.sqrt(dx * dx + dy * dy).ceil
  end
end

# Its source and destination are planet ids.
Fleet = Struct.new(:owner, :ships, :source, :destination, :trip, :turns_left)

class Game
  attr_reader :turn, :planets, :fleets, :orders

  # The first turn is 1.
  def initialize(turn)
    @turn = turn
    @planets = []
    @fleets = []
    @orders = []
  end

  # Launch a fleet, which shows in `fleets` at once. An order that would forfeit is cut down or dropped.
  def send_ships(source, destination, ships)
    ships = [ships.floor, source.ships].min
    return if source.owner != ME || source.id == destination.id || ships <= 0

    trip = source.distance(destination)
    source.ships -= ships
    fleets << Fleet.new(ME, ships, source.id, destination.id, trip, trip)
    orders << "#{source.id} #{destination.id} #{ships}"
  end

  # Log with warn: anything from puts is read as an order.
  def self.run
    game = new(1)
    $stdin.each_line do |line|
      kind, *fields = line.split
      case kind
      when "P"
        game.planets << Planet.new(game.planets.size, *fields.take(2).map(&:to_f), *fields.drop(2).map(&:to_i))
      when "F"
        game.fleets << Fleet.new(*fields.map(&:to_i))
      when "go"
        yield game
        puts(*game.orders, "go")
        $stdout.flush
        game = new(game.turn + 1)
      end
    end
  end
end
