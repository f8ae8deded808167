#include <fstream>
#include <iostream>

int main() {
    std::ofstream("write/note") << std::ifstream("read/note").rdbuf() << "+";
    for (std::string line; std::getline(std::cin, line);)
        if (line == "go") std::cout << "go" << std::endl;
}
