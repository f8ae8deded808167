// A small kit for Planet Wars bots. Write a method that takes a Game and gives orders, and pass it to Game.Run.
// It builds with both .NET and Mono.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

public class Planet
{
    public int Id, Owner, Ships, Growth;
    public double X, Y;

    // Turns of flight to another planet.
    public int Distance(Planet other)
    {
        double dx = X - other.X, dy = Y - other.Y;
        return (int)Math.Ceiling(Math.Sqrt(dx * dx + dy * dy));
    }
}

public class Fleet
{
    // Source and Destination are planet ids.
    public int Owner, Ships, Source, Destination, Trip, TurnsLeft;
}

public class Game
{
    public const int Nobody = 0, Me = 1, Enemy = 2;

    public int Turn = 1;
    public readonly List<Planet> Planets = new List<Planet>();
    public readonly List<Fleet> Fleets = new List<Fleet>();
    readonly StringBuilder orders = new StringBuilder();

    // Launch a fleet, which shows in Fleets at once. An order that would forfeit is cut down or dropped.
    public void Send(Planet source, Planet destination, int ships)
    {
        ships = Math.Min(ships, source.Ships);
        if (source.Owner != Me || source == destination || ships <= 0) return;
        int trip = source.Distance(destination);
        source.Ships -= ships;
        Fleets.Add(new Fleet
        {
            Owner = Me, Ships = ships, Source = source.Id, Destination = destination.Id, Trip = trip, TurnsLeft = trip,
        });
        orders.Append($"{source.Id} {destination.Id} {ships}\n");
    }

    // Log with Console.Error.WriteLine: anything from Console.WriteLine is read as an order.
    public static void Run(Action<Game> playTurn)
    {
        var game = new Game();
        for (string line; (line = Console.ReadLine()) != null;)
        {
            string[] words = line.Split(' ');
            Func<int, int> whole = index => int.Parse(words[index]);
            Func<int, double> real = index => double.Parse(words[index], CultureInfo.InvariantCulture);
            if (words[0] == "P")
            {
                game.Planets.Add(new Planet
                {
                    Id = game.Planets.Count, X = real(1), Y = real(2),
                    Owner = whole(3), Ships = whole(4), Growth = whole(5),
                });
            }
            else if (words[0] == "F")
            {
                game.Fleets.Add(new Fleet
                {
                    Owner = whole(1), Ships = whole(2), Source = whole(3), Destination = whole(4),
                    Trip = whole(5), TurnsLeft = whole(6),
                });
            }
            else if (words[0] == "go")
            {
                playTurn(game);
                Console.Write(game.orders + "go\n");
                game = new Game { Turn = game.Turn + 1 };
            }
        }
    }
}
