#include "runtime/process/calibration.h"

#include "runtime/hooks.h"
#include "runtime/thread/contexts.h"
#include "runtime/thread/frames.h"

#define ROUNDS 4
#define REPEATS 250

static uint32_t folded_call_ps;
static uint32_t clock_ps;

/* Called through pointers, as a program calls them through its linkage table. */
static void (*volatile enter_hook)(uintptr_t, uintptr_t) = tha_hook_enter;
static void (*volatile exit_hook)(uintptr_t) = tha_hook_exit;

/* A recorder with one folded arc, which leads from its root to here. */
static NOINLINE void call_hooks(void)
{
    static struct recorder recorder;
    struct tha_frame frames[3] = {{.open = 1}};
    struct tha_node_record node = {.function = (uintptr_t)call_hooks, .context = 1};
    struct tha_node_record *guess = &node;
    node.scratch_key = frames[0].open - arch_stack_pointer();
    recorder.gate = beacon.word;
    recorder.top = frames;
    recorder.guesses = &guess;
    recorder.arcs = recorder.first_arcs;

    struct recorder *own = current;
    current = &recorder;
    for (int i = 0; i < REPEATS; i++) {
        enter_hook(node.function, 0);
        exit_hook(node.function);
    }
    current = own;
    recorder.top = NULL;
    recorder.guesses = NULL;
}

static NOINLINE void read_cycles(void)
{
    for (int i = 0; i < REPEATS; i++)
        __asm__ volatile("" : : "r"(arch_cycles()));
}

static uint32_t picoseconds_each(void (*repeat)(void))
{
    uint64_t best = MILLISECOND;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t began = clock_precise();
        repeat();
        uint64_t took = clock_precise() - began;
        best = MIN(best, took);
    }
    return (uint32_t)(1000 * best / REPEATS);
}

void calibration_measure(void)
{
    folded_call_ps = picoseconds_each(call_hooks);
    clock_ps = picoseconds_each(read_cycles);
}

void calibration_describe(struct tha_file_header *header)
{
    header->folded_call_ps = folded_call_ps;
    /* A timed call reads the clock twice, and otherwise does about twice the work. */
    header->timed_call_ps = 2 * folded_call_ps + 2 * clock_ps;
}
