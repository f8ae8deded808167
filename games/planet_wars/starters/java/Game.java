import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A small kit for Planet Wars bots. Write a method that takes a Game and gives orders, and pass it to run. */
public final class Game {
    public static final int NOBODY = 0, ME = 1, ENEMY = 2;

    public static final class Planet {
        public final int id, owner, growth;
        public final double x, y;
        public int ships;

        Planet(int id, double x, double y, int owner, int ships, int growth) {
            this.id = id;
            this.x = x;
            this.y = y;
            this.owner = owner;
            this.ships = ships;
            this.growth = growth;
        }

        /** Turns of flight to another planet. */
        public int distance(Planet other) {
            double dx = x - other.x, dy = y - other.y;
            return (int) Math.ceil(Math.sqrt(dx * dx + dy * dy));
        }
    }

    public static final class Fleet {
        /** The source and the destination are planet ids. */
        public final int owner, ships, source, destination, trip, turnsLeft;

        Fleet(int owner, int ships, int source, int destination, int trip, int turnsLeft) {
            this.owner = owner;
            this.ships = ships;
            this.source = source;
            this.destination = destination;
            this.trip = trip;
            this.turnsLeft = turnsLeft;
        }
    }

    /** The first turn is 1. */
    public final int turn;
    /** By id. */
    public final List<Planet> planets = new ArrayList<>();
    public final List<Fleet> fleets = new ArrayList<>();

    private Game(int turn) {
        this.turn = turn;
    }

    /** Launch a fleet, which shows in fleets at once. An order that would forfeit is cut down or dropped. */
    public void send(Planet source, Planet destination, int ships) {
        ships = Math.min(ships, source.ships);
        if (source.owner != ME || source == destination || ships <= 0) return;
        int trip = source.distance(destination);
        source.ships -= ships;
        fleets.add(new Fleet(ME, ships, source.id, destination.id, trip, trip));
        System.out.print(source.id + " " + destination.id + " " + ships + "\n");
    }

    /** Log to System.err: anything on System.out is read as an order. */
    public static void run(Consumer<Game> playTurn) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Game game = new Game(1);
        for (String line; (line = input.readLine()) != null; ) {
            String[] row = line.split(" ");
            if (row[0].equals("P")) {
                double x = Double.parseDouble(row[1]), y = Double.parseDouble(row[2]);
                game.planets.add(new Planet(game.planets.size(), x, y, at(row, 3), at(row, 4), at(row, 5)));
            } else if (row[0].equals("F")) {
                game.fleets.add(new Fleet(at(row, 1), at(row, 2), at(row, 3), at(row, 4), at(row, 5), at(row, 6)));
            } else if (row[0].equals("go")) {
                playTurn.accept(game);
                System.out.print("go\n");
                System.out.flush();
                game = new Game(game.turn + 1);
            }
        }
    }

    private static int at(String[] row, int field) {
        return Integer.parseInt(row[field]);
    }
}
