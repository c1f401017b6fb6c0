/* Locks in every kind of place. Each is taken a number of times of its own. */
#include <pthread.h>
#include <stdlib.h>

struct shard {
    long entries[3];
    pthread_mutex_t lock;
};

static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t grid[2][3];
static pthread_spinlock_t spin;
static struct {
    long size;
    struct shard shards[5];
    pthread_rwlock_t resize;
} table;

static void take(pthread_mutex_t *lock, int times)
{
    for (int i = 0; i < times; i++) {
        pthread_mutex_lock(lock);
        pthread_mutex_unlock(lock);
    }
}

static void open_accounts(struct shard *account)
{
    for (int i = 0; i < 3000; i++) {
        pthread_mutex_init(&account->lock, NULL); /* account */
        take(&account->lock, 1);
        pthread_mutex_destroy(&account->lock);
    }
}

static void open_ledger(struct shard *ledger)
{
    pthread_mutex_init(&ledger->lock, NULL); /* ledger */
    take(&ledger->lock, 7);
}

int main(void)
{
    static pthread_mutex_t local = PTHREAD_MUTEX_INITIALIZER;
    struct shard *reused = malloc(sizeof *reused);

    take(&plain, 1000000);
    take(&grid[1][2], 2);
    take(&table.shards[3].lock, 3);
    take(&local, 4);
    pthread_rwlock_rdlock(&table.resize);
    pthread_rwlock_unlock(&table.resize);
    pthread_spin_init(&spin, 0);
    pthread_spin_lock(&spin);
    pthread_spin_unlock(&spin);
    open_accounts(reused);
    open_ledger(reused);
    free(reused);
    return 0;
}
