// json RECORDS: builds, prints and parses a document with nlohmann's JSON library.
#include <nlohmann/json.hpp>

int main(int, char **argv)
{
    nlohmann::json document;
    for (int i = std::atoi(argv[1]); i > 0; i--)
        document.push_back({{"id", i}, {"name", "item " + std::to_string(i)}, {"place", {i * 0.25, i * -1.5}}});
    return nlohmann::json::parse(document.dump()) != document;
}
