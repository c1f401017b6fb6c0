/* Makes a thread's tallies cover its life exactly once, whatever instant the file was left at. */
#include "trace/numbers.h"
#include "trace/private.h"

/* How far past the process's last sign of life a thread's tallies may reach before they count as damaged. */
#define LATE_LIMIT (G_GUINT64_CONSTANT(5) * 1000 * 1000 * 1000)
/* Probes come more often than this, unless the whole process is stopped. */
#define UNPOLLED_LIMIT (G_GUINT64_CONSTANT(250) * 1000 * 1000)

static void append_tally(ThaThread *thread, ThaTally tally)
{
    thread->tallies = g_renew(ThaTally, thread->tallies, thread->n_tallies + 1);
    thread->tallies[thread->n_tallies++] = tally;
}

/* Nothing that is counted takes less than a nanosecond. */
static void check_count(ThaProcessPrivate *process, guint64 *count, guint64 time)
{
    if (*count > time) {
        *count = 0;
        process->damaged = TRUE;
    }
}

void tha_thread_settle_tallies(ThaThreadPrivate *thread)
{
    ThaThread *self = &thread->thread;
    ThaProcessPrivate *process = (ThaProcessPrivate *)self->process;
    guint64 room = MAX(self->clocked, process->process.end) - self->start + LATE_LIMIT, covered = 0;

    for (guint i = 0; i < self->n_nodes; i++)
        check_count(process, &self->nodes[i].calls, room);
    for (ThaTally *tally = self->tallies; tally < self->tallies + self->n_tallies; tally++) {
        check_count(process, &tally->count, room);
        if (!tha_tally_kind_is_time(tally->kind))
            continue;
        if (tally->wall > room - covered) {
            tally->wall = tally->off = tally->longest = 0;
            process->damaged = TRUE;
        }
        covered += tally->wall;
    }
    /* The file may have been left, or read, between the update of a tally and that of `clocked`. */
    self->clocked = MAX(self->clocked, self->start + covered);
    guint64 lost = self->clocked - self->start - covered;
    if (lost)
        append_tally(self, (ThaTally){.kind = THA_TALLY_RUN, .wall = lost, .off = lost});
}

/* CPU time after `clocked`: what the last poll shows, and from there on at the same rate. Threads in a wait
 * are not polled. */
static guint64 estimate_tail_cpu(const ThaThreadPrivate *thread)
{
    const struct tha_thread_record *record = &thread->record;
    const ThaThread *self = &thread->thread;
    guint64 tail = self->end - self->clocked;
    guint64 polled = MIN(tha_excess(record->polled_at, self->clocked), tail);
    guint64 unpolled = MIN(tail - polled, UNPOLLED_LIMIT);

    if (self->state.wait_kind == THA_TALLY_SPIN)
        return tail;
    if (self->state.wait_kind)
        return 0;
    guint64 clocked_cpu = tha_excess(self->clocked - self->start, record->clocked_off);
    guint64 cpu = MIN(tha_excess(record->polled_cpu, clocked_cpu), polled);
    return cpu + tha_scale(unpolled, cpu, polled);
}

static void measure_tail_pauses(ThaThreadPrivate *thread)
{
    ThaThread *self = &thread->thread;
    const struct tha_file_header *header = &((const ThaProcessPrivate *)self->process)->header;
    guint64 length = self->end - self->clocked;

    self->state.paused_last = header->pause_applied ? MIN(tha_excess(self->end, header->pause_changed), length) : 0;
    self->state.paused_first =
        MIN(tha_excess(header->paused_total, thread->record.clocked_paused), length - self->state.paused_last);
}

static void add_tail(ThaThreadPrivate *thread)
{
    ThaThread *self = &thread->thread;
    const ThaThreadState *state = &self->state;
    guint64 length = self->end - self->clocked, cpu = estimate_tail_cpu(thread);

    measure_tail_pauses(thread);
    guint64 recorded = length - state->paused_first - state->paused_last;
    ThaTally parts[] = {{.kind = THA_TALLY_PAUSED, .wall = state->paused_first},
                        {.kind = THA_TALLY_RUN, .wall = recorded, .context = state->context},
                        {.kind = THA_TALLY_PAUSED, .wall = state->paused_last}};

    if (state->wait_kind) {
        parts[1].kind = state->wait_kind;
        parts[1].object = state->wait_object;
        parts[1].longest = recorded;
    }
    for (ThaTally *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        part->off = tha_excess(part->wall, tha_scale(cpu, part->wall, length));
        part->tail = TRUE;
        if (part->wall)
            append_tally(self, *part);
    }
}

/* Samples come with jitter, so one may have to wait for the end of the one before. */
guint64 tha_sample_get_start(const ThaSample *sample, guint64 busy_until)
{
    return MAX(busy_until, tha_excess(sample->time, sample->cpu));
}

static void close_sampled_life(ThaThread *thread)
{
    guint64 busy_until = thread->start, cpu = 0;

    for (gsize i = 0; i < thread->n_samples; i++) {
        busy_until = tha_sample_get_start(&thread->samples[i], busy_until) + thread->samples[i].cpu;
        cpu += thread->samples[i].cpu;
    }
    thread->clocked = thread->end = MAX(thread->end, busy_until);
    guint64 wall = thread->end - thread->start;
    append_tally(thread, (ThaTally){.kind = THA_TALLY_RUN, .wall = wall, .off = wall - cpu});
}

void tha_thread_close_life(ThaThreadPrivate *thread)
{
    ThaThread *self = &thread->thread;

    if (!self->recorded) {
        close_sampled_life(self);
        return;
    }
    self->end = MAX(self->clocked, self->ended ? self->end : self->process->end);
    if (self->end > self->clocked)
        add_tail(thread);
}
