/* Three stages: a producer writes text into a pipe, an encoder queues it in blocks, and a consumer stores the
 * blocks in a file. The problem: a flood of tiny writes. The consumer makes a system call for every byte, and the
 * other stages back up behind it. With --fixed it writes whole blocks. */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 8192,
    BLOCKS = 128,
    QUEUE_SLOTS = 4,
    ROUNDS = 40,
    WARM_UP_US = 20000
};

struct block {
    size_t size; /* 0 ends the stream */
    char text[BLOCK_SIZE];
};

static struct queue {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    sem_t free_slots;
    struct block *slots[QUEUE_SLOTS];
    unsigned pushed, popped;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER};

static int pipe_ends[2];
static bool fixed;

static void queue_push(struct block *block)
{
    sem_wait(&queue.free_slots);
    pthread_mutex_lock(&queue.lock);
    queue.slots[queue.pushed++ % QUEUE_SLOTS] = block;
    pthread_mutex_unlock(&queue.lock);
    pthread_cond_signal(&queue.filled);
}

static struct block *queue_pop(void)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.popped == queue.pushed)
        pthread_cond_wait(&queue.filled, &queue.lock);
    struct block *block = queue.slots[queue.popped++ % QUEUE_SLOTS];
    pthread_mutex_unlock(&queue.lock);
    sem_post(&queue.free_slots);
    return block;
}

static char next_letter(unsigned *seed)
{
    for (int round = 0; round < ROUNDS; round++)
        *seed = (*seed ^ (*seed >> 13)) * 2654435761U + 1;
    return (char)('a' + *seed % 26);
}

static void *produce(void *unused)
{
    char text[BLOCK_SIZE];
    unsigned seed = 1;

    usleep(WARM_UP_US);
    for (int block = 0; block < BLOCKS; block++) {
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = next_letter(&seed);
        if (write(pipe_ends[1], text, sizeof text) < 0)
            err(1, "write");
    }
    close(pipe_ends[1]);
    return unused;
}

static struct block *read_block(void)
{
    struct block *block = malloc(sizeof *block);
    ssize_t size = block ? read(pipe_ends[0], block->text, sizeof block->text) : -1;

    if (size < 0)
        err(1, "read");
    block->size = size;
    return block;
}

static void rotate_letters(struct block *block)
{
    for (size_t i = 0; i < block->size; i++)
        block->text[i] = (char)('a' + (block->text[i] - 'a' + 13) % 26);
}

static void *encode(void *unused)
{
    for (bool more = true; more;) {
        struct block *block = read_block();

        more = block->size > 0;
        rotate_letters(block);
        queue_push(block);
    }
    return unused;
}

static void store_block(int file, const struct block *block)
{
    size_t step = fixed ? block->size : 1;

    for (size_t done = 0; done < block->size; done += step)
        if (write(file, block->text + done, step) < 0)
            err(1, "write");
}

static void *consume(void *file)
{
    for (bool more = true; more;) {
        struct block *block = queue_pop();

        more = block->size > 0;
        store_block(*(int *)file, block);
        free(block);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    char path[] = "/tmp/pipeline-XXXXXX";
    int file = mkstemp(path);
    pthread_t stages[3];

    if (file < 0 || pipe(pipe_ends) != 0)
        err(1, "cannot make the pipe and the file");
    fixed = argc > 1 && strcmp(argv[1], "--fixed") == 0;
    sem_init(&queue.free_slots, 0, QUEUE_SLOTS);
    pthread_create(&stages[0], NULL, produce, NULL);
    pthread_create(&stages[1], NULL, encode, NULL);
    pthread_create(&stages[2], NULL, consume, &file);
    for (int stage = 0; stage < 3; stage++)
        pthread_join(stages[stage], NULL);
    printf("stored %lld bytes\n", (long long)lseek(file, 0, SEEK_CUR));
    unlink(path);
    return 0;
}
