using System.Collections.Generic;
using System.Linq;

// Each planet sends just enough ships to take its nearest target. Change PlayTurn to make the bot your own.
static class MyBot
{
    static void PlayTurn(Game game)
    {
        var claimed = new HashSet<int>();
        foreach (var fleet in game.Fleets)
        {
            if (fleet.Owner == Game.Me) claimed.Add(fleet.Destination);
        }
        foreach (var source in game.Planets)
        {
            if (source.Owner != Game.Me) continue;
            var target = game.Planets
                .Where(other => other.Owner != Game.Me && !claimed.Contains(other.Id))
                .OrderBy(source.Distance)
                .FirstOrDefault();
            if (target == null) continue;
            int needed = target.Ships + 1;
            if (target.Owner == Game.Enemy) needed += target.Growth * source.Distance(target);
            if (needed <= source.Ships)
            {
                game.Send(source, target, needed);
                claimed.Add(target.Id);
            }
        }
    }

    static void Main()
    {
        Game.Run(PlayTurn);
    }
}
