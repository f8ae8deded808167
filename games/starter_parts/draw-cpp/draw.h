// Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
// A colour is a name such as "red", or like "#e5484d".
#pragma once

#include <iostream>
#include <string>

namespace draw {

inline std::string quote(const std::string& words) {
    std::string quoted = "\"";
    for (unsigned char letter : words) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += letter < ' ' ? ' ' : letter;
    }
    return quoted + '"';
}

inline std::string point(double x, double y) { return "[" + std::to_string(x) + "," + std::to_string(y) + "]"; }

inline void send(const std::string& keys, const std::string& color = "") {
    std::cerr << "@draw {" + keys + (color.empty() ? "" : ",\"color\":" + quote(color)) + "}\n";
}

inline void line(double x, double y, double to_x, double to_y, const std::string& color = "") {
    send("\"line\":[" + point(x, y) + "," + point(to_x, to_y) + "]", color);
}

inline void circle(double x, double y, double radius, const std::string& color = "") {
    send("\"circle\":" + point(x, y) + ",\"radius\":" + std::to_string(radius), color);
}

inline void cell(double x, double y, const std::string& color = "") { send("\"cell\":" + point(x, y), color); }

inline void text(const std::string& words, double x, double y) {
    send("\"text\":" + quote(words) + ",\"at\":" + point(x, y));
}

// Each name gets a curve.
inline void number(const std::string& name, double value) {
    send("\"numbers\":{" + quote(name) + ":" + std::to_string(value) + "}");
}

}  // namespace draw
