import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** Goes for the ball, and runs it to the right. */
public class MyBot {
    static double worth(Json action, Json ball) {
        if (action.get("kind").text.equals("end")) return 0;
        double chance = action.get("chance").number;
        double right = action.get("x").number - ball.get("x").number;
        double down = action.get("y").number - ball.get("y").number;
        if (action.get("player").number == ball.get("carrier").number) return chance * 10 * right;
        return chance * 10 - Math.max(Math.abs(right), Math.abs(down)) * 2;
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json turn = Json.parse(line);
            Json ball = turn.get("ball");
            Json best = null;
            for (Json action : turn.get("legal").items) {
                if (best == null || worth(action, ball) > worth(best, ball)) best = action;
            }
            System.out.println((int) best.get("id").number + " reroll");
            System.out.flush();
        }
    }
}
