// The standard library's wrappers stand between each function and its lock.
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <unistd.h>

namespace bank
{
struct Vault {
    long gold;
    std::array<std::mutex, 3> doors;
} vault;

std::atomic<bool> inside;

void count_gold()
{
    usleep(200000);
}

void audit()
{
    std::lock_guard<std::mutex> guard(vault.doors[1]);
    inside = true;
    count_gold();
}

void withdraw()
{
    while (!inside)
        usleep(1000);
    std::unique_lock<std::mutex> guard(vault.doors[1]);
}

void open_box()
{
    auto box = std::make_unique<std::mutex>();
    std::scoped_lock guard(*box);
}
} // namespace bank

int main()
{
    std::thread auditor(bank::audit);
    std::thread customer(bank::withdraw);

    auditor.join();
    customer.join();
    bank::open_box();
}
