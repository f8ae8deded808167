// Reads the JSON that the referee writes. It trusts its input.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

struct Json {
    double number = 0;
    std::string text;
    std::vector<Json> items;        // Of a list, or an object's values.
    std::vector<std::string> keys;  // Of an object.

    bool has(const std::string& key) const { return std::find(keys.begin(), keys.end(), key) != keys.end(); }

    const Json& operator[](const std::string& key) const {
        return items.at(std::find(keys.begin(), keys.end(), key) - keys.begin());
    }

    static Json parse(const std::string& line) {
        const char* at = line.c_str();
        return read(at);
    }

private:
    static void skipSeparators(const char*& at) { at += strspn(at, " ,:"); }

    static Json read(const char*& at) {
        Json value;
        skipSeparators(at);
        if (*at == '"') {
            value.text = readText(at);
        } else if (*at == '[' || *at == '{') {
            bool isObject = *at++ == '{';
            for (skipSeparators(at); *at != ']' && *at != '}'; skipSeparators(at)) {
                if (isObject) value.keys.push_back(readText(at));
                value.items.push_back(read(at));
            }
            at++;
        } else {
            value.number = strtod(at, nullptr);
            at += strcspn(at, ",]}");
        }
        return value;
    }

    static std::string readText(const char*& at) {
        std::string text;
        for (at++; *at != '"'; at++) {
            if (*at != '\\') text += *at;
            else if (*++at == 'n') text += '\n';
            else if (*at == 't') text += '\t';
            else text += *at;
        }
        at++;
        return text;
    }
};
