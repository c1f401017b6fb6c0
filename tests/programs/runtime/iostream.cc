// File streams, and the standard streams, which go through stdio.
#include "common.h"
#include <fstream>
#include <iostream>

int main()
{
    {
        std::ofstream file("lines.data");
        for (int i = 0; i < 5000; i++)
            file << "line " << i << '\n';
        file << std::string(100000, 'x');
    }
    CHECK(freopen("lines.data", "r", stdin) && freopen("stdout.data", "w", stdout));
    std::ifstream file("lines.data");
    for (std::string line; std::getline(file, line) && std::getline(std::cin, line);)
        std::cout << line << std::endl;
}
