import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** Each planet sends just enough ships to take its nearest target. Change playTurn to make the bot your own. */
public class MyBot {
    static void playTurn(Game game) {
        Set<Integer> claimed = new HashSet<>();
        for (Game.Fleet fleet : game.fleets) {
            if (fleet.owner == Game.ME) claimed.add(fleet.destination);
        }
        for (Game.Planet source : game.planets) {
            if (source.owner != Game.ME) continue;
            Game.Planet target = null;
            for (Game.Planet other : game.planets) {
                if (other.owner == Game.ME || claimed.contains(other.id)) continue;
                if (target == null || source.distance(other) < source.distance(target)) target = other;
            }
            if (target == null) continue;
            int needed = target.ships + 1;
            if (target.owner == Game.ENEMY) needed += target.growth * source.distance(target);
            if (needed <= source.ships) {
                game.send(source, target, needed);
                claimed.add(target.id);
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        Game.run(MyBot::playTurn);
    }
}
