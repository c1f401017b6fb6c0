/* Five philosophers share five forks. The problem: a lock that is held for too long. They keep their forks
 * while they think, so their neighbours go hungry. With --fixed they put the forks down first. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    SEATS = 5,
    MEALS = 30,
    BITES = 20,
    IDEAS = 200,
    DAYDREAM_US = 9000
};

struct philosopher {
    pthread_t thread;
    int seat;
    unsigned wisdom;
};

static pthread_mutex_t forks[SEATS];
static pthread_barrier_t all_seated;
static bool fixed;

static unsigned ruminate(unsigned matter)
{
    for (int i = 0; i < 1000; i++)
        matter = (matter ^ (matter >> 13)) * 2654435761U + 1;
    return matter;
}

static void eat(struct philosopher *self)
{
    for (int bite = 0; bite < BITES; bite++)
        self->wisdom = ruminate(self->wisdom);
}

static void daydream(void)
{
    usleep(DAYDREAM_US);
}

static void think(struct philosopher *self)
{
    for (int idea = 0; idea < IDEAS; idea++)
        self->wisdom = ruminate(self->wisdom);
    daydream();
}

/* Everyone takes the fork with the lower number first, which rules out a deadlock. */
static void take_forks(int left, int right)
{
    pthread_mutex_lock(&forks[left < right ? left : right]);
    pthread_mutex_lock(&forks[left < right ? right : left]);
}

static void put_forks_down(int left, int right)
{
    pthread_mutex_unlock(&forks[left]);
    pthread_mutex_unlock(&forks[right]);
}

static void dine(struct philosopher *self)
{
    int left = self->seat;
    int right = (self->seat + 1) % SEATS;

    take_forks(left, right);
    eat(self);
    if (fixed) {
        put_forks_down(left, right);
        think(self);
    } else {
        think(self);
        put_forks_down(left, right);
    }
}

static void *philosopher(void *self)
{
    pthread_barrier_wait(&all_seated);
    for (int meal = 0; meal < MEALS; meal++)
        dine(self);
    return NULL;
}

int main(int argc, char **argv)
{
    struct philosopher table[SEATS];
    unsigned wisdom = 0;

    fixed = argc > 1 && strcmp(argv[1], "--fixed") == 0;
    pthread_barrier_init(&all_seated, NULL, SEATS);
    for (int seat = 0; seat < SEATS; seat++)
        pthread_mutex_init(&forks[seat], NULL);
    for (int seat = 0; seat < SEATS; seat++) {
        table[seat] = (struct philosopher){.seat = seat, .wisdom = seat};
        pthread_create(&table[seat].thread, NULL, philosopher, &table[seat]);
    }
    for (int seat = 0; seat < SEATS; seat++) {
        pthread_join(table[seat].thread, NULL);
        wisdom += table[seat].wisdom;
    }
    printf("%d philosophers ate %d meals and agreed on %u\n", SEATS, SEATS * MEALS, wisdom % 100);
    return 0;
}
