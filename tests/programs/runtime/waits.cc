// The C++ library's ways to wait, each in a function of its own while another thread takes its time.
#include "common.h"
#include <atomic>
#include <condition_variable>
#include <future>
#include <latch>
#include <semaphore>
#include <shared_mutex>
#include <thread>

using namespace std::chrono_literals;

template <typename Action> UNTRACED static std::jthread later(Action action)
{
    return std::jthread([action] {
        nap(400);
        action();
    });
}

void wait_for()
{
    std::mutex mutex;
    std::condition_variable condition;
    std::unique_lock lock(mutex);
    EXPECT_WAIT("cond_wait_incl", condition.wait_for(lock, 400ms, [] { return false; }));
}

void future_get()
{
    std::promise<int> promise;
    auto setter = later([&] { promise.set_value(1); });
    EXPECT_WAIT("futex_wait_incl", promise.get_future().get());
}

void latch_wait()
{
    std::latch latch(1);
    auto opener = later([&] { latch.count_down(); });
    EXPECT_WAIT("futex_wait_incl", latch.wait());
}

void semaphore_acquire()
{
    std::binary_semaphore semaphore(0);
    auto poster = later([&] { semaphore.release(); });
    EXPECT_WAIT("futex_wait_incl", semaphore.acquire());
}

void shared_lock_for()
{
    static std::shared_timed_mutex mutex;
    std::thread([] { mutex.lock(); }).join();
    EXPECT_WAIT("rdlock_wait_incl", CHECK(!mutex.try_lock_shared_for(400ms)));
}

void sleep_for()
{
    EXPECT_WAIT("sleep_incl", std::this_thread::sleep_for(400ms));
}

int main()
{
    for (auto wait : {wait_for, future_get, latch_wait, semaphore_acquire, shared_lock_for, sleep_for})
        std::thread(wait).join();
}
