// Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
// A colour is a name such as "red", or like "#e5484d".

using System;
using System.Globalization;
using System.Text;

public static class Draw
{
    public static void Line(double x, double y, double toX, double toY, string color = "")
    {
        Send("\"line\":[" + Point(x, y) + "," + Point(toX, toY) + "]", color);
    }

    public static void Circle(double x, double y, double radius, string color = "")
    {
        Send("\"circle\":" + Point(x, y) + ",\"radius\":" + Digits(radius), color);
    }

    public static void Cell(double x, double y, string color = "") => Send("\"cell\":" + Point(x, y), color);

    public static void Text(string words, double x, double y)
    {
        Send("\"text\":" + Quote(words) + ",\"at\":" + Point(x, y), "");
    }

    // Each name gets a curve.
    public static void Number(string name, double value)
    {
        Send("\"numbers\":{" + Quote(name) + ":" + Digits(value) + "}", "");
    }

    static void Send(string keys, string color)
    {
        Console.Error.WriteLine("@draw {" + keys + (color == "" ? "" : ",\"color\":" + Quote(color)) + "}");
    }

    static string Digits(double value) => value.ToString(CultureInfo.InvariantCulture);

    static string Point(double x, double y) => "[" + Digits(x) + "," + Digits(y) + "]";

    static string Quote(string words)
    {
        var quoted = new StringBuilder("\"");
        foreach (char letter in words)
        {
            bool isPlain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
            quoted.Append(isPlain ? letter.ToString() : "\\u" + ((int)letter).ToString("x4"));
        }
        return quoted + "\"";
    }
}
