/* Creating, joining and naming threads. */
#include "runtime/thread/threads.h"
#include "runtime/base/real.h"
#include "runtime/wrappers/c11.h"
#include "runtime/wrappers/calls.h"

#include <pthread.h>
#include <stdarg.h>
#include <sys/prctl.h>

static void *run_thread(void *prepared)
{
    struct recorder *recorder = prepared;
    void *(*routine)(void *) = recorder->routine;
    void *argument = recorder->routine_argument;
    threads_adopt(recorder);
    return routine(argument);
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    struct recorder *recorder = threads_prepare((uintptr_t)routine);
    if (!recorder)
        return REAL(pthread_create)(handle, attributes, routine, argument);
    recorder->routine = routine;
    recorder->routine_argument = argument;
    struct tha_thread_record *thread = recorder->thread;
    int result = REAL(pthread_create)(handle, attributes, run_thread, recorder);
    if (result)
        threads_discard(recorder);
    /* The creator may name the thread before it runs. Once that has run, it may have freed `*handle`. */
    else if (!ACQUIRE(thread->tid))
        __atomic_compare_exchange_n(&thread->handle, &(uint64_t){0}, *handle, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    return result;
}

#define WRAP_JOIN(name, timed, parameters, ...)                                                                    \
    EXPORT int name parameters                                                                                     \
    {                                                                                                              \
        struct call call;                                                                                          \
        call_begin(&call, (struct wait_target){.kind = THA_TALLY_JOIN, .has_timeout = (timed), .address = handle}, \
                   NULL);                                                                                          \
        int result = REAL(name)(__VA_ARGS__);                                                                      \
        call_end(&call, 0, result != 0);                                                                           \
        return result;                                                                                             \
    }

/* clang-format off */
WRAP_JOIN(pthread_join, false, (pthread_t handle, void **value), handle, value)
WRAP_JOIN(pthread_timedjoin_np, true, (pthread_t handle, void **value, const struct timespec *time), handle, value, time)
#if __GLIBC_PREREQ(2, 31)
WRAP_JOIN(pthread_clockjoin_np, true, (pthread_t handle, void **value, clockid_t clock, const struct timespec *time),
          handle, value, clock, time)
#endif
/* clang-format on */

/* The routine's int comes back in the low half of the pointer, where glibc also keeps it. */
C11_EXPORT(int, thrd_create)(pthread_t *handle, void *(*routine)(void *), void *argument)
{
    return c11_result(pthread_create(handle, NULL, routine, argument));
}

C11_EXPORT(int, thrd_join)(pthread_t handle, int *result)
{
    void *value = NULL;
    int error = pthread_join(handle, &value);
    if (result)
        *result = (int)(intptr_t)value;
    return c11_result(error);
}

C11_EXPORT(int, thrd_sleep)(const struct timespec *span, struct timespec *left)
{
    int error = clock_nanosleep(CLOCK_REALTIME, 0, span, left);
    return error == 0 ? 0 : error == EINTR ? -1 : -2;
}

EXPORT int pthread_setname_np(pthread_t handle, const char *name)
{
    int result = REAL(pthread_setname_np)(handle, name);
    if (!result && threads_attach())
        threads_set_name(handle, name);
    return result;
}

EXPORT int prctl(int option, ...)
{
    unsigned long arguments[4];
    va_list list;
    va_start(list, option);
    for (size_t i = 0; i < 4; i++)
        arguments[i] = va_arg(list, unsigned long);
    va_end(list);
    int result = REAL(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);
    char name[16] = {0};
    /* Read back, as the program's need not end within its 16 bytes. */
    if (option == PR_SET_NAME && !result && process_is_ours() && threads_attach() &&
        !SYS(SYS_prctl, PR_GET_NAME, name))
        threads_set_name(pthread_self(), name);
    return result;
}
