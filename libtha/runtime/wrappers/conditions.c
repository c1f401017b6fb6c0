/* Condition variables. */
#include "runtime/base/real.h"
#include "runtime/wrappers/c11.h"
#include "runtime/wrappers/deadlines.h"
#include "runtime/wrappers/mutex-layout.h"

#define CONDITION_NAME(condition) LOCK_NAME(THA_OBJECT_CONDITION, condition, NULL)

ALWAYS_INLINE int wait_for_condition(pthread_cond_t *condition, pthread_mutex_t *mutex, struct deadline deadline)
{
    struct call call;
    struct wait_target target = {
        .kind = THA_TALLY_CONDITION, .has_timeout = deadline.form, .mutex = (uintptr_t)mutex};
    call_begin(&call, target, CONDITION_NAME(condition));
    int result = CALL_BY_DEADLINE(deadline, pthread_cond_wait, pthread_cond_timedwait, pthread_cond_clockwait,
                                  condition, mutex);
    bool has_mutex = result != EPERM && result != ENOTRECOVERABLE;
    call_end_acquiring(&call, result != 0, MUTEX_NAME(mutex), has_mutex ? ACQUIRED_LOCK : ACQUIRED_NOTHING);
    return result;
}

EXPORT int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_for_condition(condition, mutex, NO_DEADLINE);
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *time)
{
    return wait_for_condition(condition, mutex, DEADLINE_AT(time));
}

#if HAS_CLOCK_WAITS
EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                                  const struct timespec *time)
{
    return wait_for_condition(condition, mutex, DEADLINE_ON(clock, time));
}
#endif

EXPORT int pthread_cond_signal(pthread_cond_t *condition)
{
    call_wake(CONDITION_NAME(condition));
    return REAL(pthread_cond_signal)(condition);
}

EXPORT int pthread_cond_broadcast(pthread_cond_t *condition)
{
    call_wake(CONDITION_NAME(condition));
    return REAL(pthread_cond_broadcast)(condition);
}

WRAP_INIT(pthread_cond_init, CONDITION_NAME(condition),
          (pthread_cond_t * condition, const pthread_condattr_t *attributes), condition, attributes)

EXPORT int pthread_cond_destroy(pthread_cond_t *condition)
{
    call_lock_destroyed((uintptr_t)condition);
    return REAL(pthread_cond_destroy)(condition);
}

C11_EXPORT(int, cnd_init)(cnd_t *condition)
{
    int result = REAL(cnd_init)(condition);
    if (result == thrd_success)
        call_lock_made(CONDITION_NAME(condition));
    return result;
}

C11_EXPORT(int, cnd_wait)(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return c11_result(wait_for_condition(condition, mutex, NO_DEADLINE));
}

C11_EXPORT(int, cnd_timedwait)(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *time)
{
    return c11_result(wait_for_condition(condition, mutex, DEADLINE_AT(time)));
}

C11_EXPORT(int, cnd_signal)(pthread_cond_t *condition)
{
    return c11_result(pthread_cond_signal(condition));
}

C11_EXPORT(int, cnd_broadcast)(pthread_cond_t *condition)
{
    return c11_result(pthread_cond_broadcast(condition));
}

C11_EXPORT(void, cnd_destroy)(pthread_cond_t *condition)
{
    pthread_cond_destroy(condition);
}
