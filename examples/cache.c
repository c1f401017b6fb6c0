/* Readers look values up in a cache, which a writer refreshes from a slow server. The problem: I/O under a lock.
 * The writer asks the server while it holds the write lock, so every reader stalls for the round trip. With
 * --fixed it asks first, and locks only to store the answer. */
#include <err.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    READERS = 3,
    REQUESTS = 200,
    ENTRIES = 4096,
    KEYS_PER_REQUEST = 2000,
    REQUEST_GAP_US = 1000,
    REFRESH_GAP_US = 4000,
    SERVER_DELAY_US = 15000,
    BACKUPS = 3,
    BACKUP_US = 6000
};

static struct cache {
    pthread_rwlock_t lock;
    unsigned values[ENTRIES];
} cache = {.lock = PTHREAD_RWLOCK_INITIALIZER};

static atomic_int warm; /* a futex: the readers start once the cache has been filled */
static atomic_int busy_readers = READERS;
static int sockets[2];
static bool fixed;

static void *serve(void *unused)
{
    struct pollfd client = {.fd = sockets[1], .events = POLLIN};
    unsigned version;

    while (poll(&client, 1, -1) == 1 && read(client.fd, &version, sizeof version) == sizeof version) {
        usleep(SERVER_DELAY_US);
        version++;
        if (write(client.fd, &version, sizeof version) < 0)
            err(1, "write");
    }
    return unused;
}

static unsigned ask_server(unsigned version)
{
    if (write(sockets[0], &version, sizeof version) < 0 || read(sockets[0], &version, sizeof version) < 0)
        err(1, "the server does not answer");
    return version;
}

static unsigned hash(unsigned key)
{
    return (key ^ (key >> 13)) * 2654435761U + 1;
}

static unsigned refresh(unsigned version)
{
    if (fixed)
        version = ask_server(version);
    pthread_rwlock_wrlock(&cache.lock);
    if (!fixed)
        version = ask_server(version);
    for (unsigned entry = 0; entry < ENTRIES; entry++)
        cache.values[entry] = hash(entry + version);
    pthread_rwlock_unlock(&cache.lock);
    return version;
}

static void *writer(void *unused)
{
    unsigned version = refresh(0);

    warm = 1;
    syscall(SYS_futex, &warm, FUTEX_WAKE_PRIVATE, READERS);
    while (busy_readers > 0) {
        usleep(REFRESH_GAP_US);
        version = refresh(version);
    }
    close(sockets[0]);
    return unused;
}

static unsigned look_up(unsigned key)
{
    pthread_rwlock_rdlock(&cache.lock);
    for (int step = 0; step < KEYS_PER_REQUEST; step++)
        key += cache.values[hash(key) % ENTRIES];
    pthread_rwlock_unlock(&cache.lock);
    return key;
}

static void *reader(void *key)
{
    while (!warm)
        syscall(SYS_futex, &warm, FUTEX_WAIT_PRIVATE, 0, NULL);
    for (int request = 0; request < REQUESTS; request++) {
        *(unsigned *)key = look_up(*(unsigned *)key);
        usleep(REQUEST_GAP_US);
    }
    busy_readers--;
    return NULL;
}

static void back_up(void)
{
    pthread_rwlock_rdlock(&cache.lock);
    usleep(BACKUP_US);
    pthread_rwlock_unlock(&cache.lock);
}

int main(int argc, char **argv)
{
    pthread_t threads[READERS + 2];
    unsigned keys[READERS] = {0};

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
        err(1, "socketpair");
    fixed = argc > 1 && strcmp(argv[1], "--fixed") == 0;
    for (int i = 0; i < READERS; i++)
        pthread_create(&threads[i], NULL, reader, &keys[i]);
    pthread_create(&threads[READERS], NULL, writer, NULL);
    pthread_create(&threads[READERS + 1], NULL, serve, NULL);
    for (int i = 0; i < BACKUPS; i++) {
        usleep(3 * SERVER_DELAY_US);
        back_up();
    }
    for (int i = 0; i < READERS + 2; i++)
        pthread_join(threads[i], NULL);
    printf("%d readers made %d requests\n", READERS, READERS * REQUESTS);
    return 0;
}
