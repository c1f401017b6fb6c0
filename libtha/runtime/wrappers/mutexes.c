/* Mutexes. */
#include "runtime/base/real.h"
#include "runtime/wrappers/c11.h"
#include "runtime/wrappers/calls.h"
#include "runtime/wrappers/deadlines.h"
#include "runtime/wrappers/mutex-layout.h"

ALWAYS_INLINE bool is_held_again(const pthread_mutex_t *mutex)
{
    return UNLIKELY((mutex->__data.__kind & KIND_TYPE) == PTHREAD_MUTEX_RECURSIVE) && mutex->__data.__count > 1;
}

ALWAYS_INLINE enum acquisition acquisition_of(const pthread_mutex_t *mutex, int result)
{
    return result && result != EOWNERDEAD ? ACQUIRED_NOTHING
           : is_held_again(mutex)         ? ACQUIRED_COUNT
                                          : ACQUIRED_LOCK;
}

static int lock_for_real(pthread_mutex_t *mutex, struct deadline deadline)
{
    return CALL_BY_DEADLINE(deadline, pthread_mutex_lock, pthread_mutex_timedlock, pthread_mutex_clocklock, mutex);
}

static NOINLINE int wait_for_mutex(pthread_mutex_t *mutex, struct deadline deadline, uintptr_t site)
{
    struct lock_name name = {THA_OBJECT_MUTEX, (uintptr_t)mutex, stamp_of(mutex), site};
    struct call call;
    call_begin(&call, (struct wait_target){.kind = THA_TALLY_MUTEX, .has_timeout = deadline.form}, &name);
    int result = lock_for_real(mutex, deadline);
    enum acquisition acquisition = acquisition_of(mutex, result);
    call_end_acquiring(&call, acquisition == ACQUIRED_NOTHING, &name, acquisition);
    return result;
}

/* glibc's trylock leaves an unrecoverable robust mutex locked, so these are looked at instead. */
static NOINLINE int try_special_mutex(pthread_mutex_t *mutex, struct deadline deadline)
{
    bool own = (LOAD(mutex->__data.__kind) & KIND_TYPE) == PTHREAD_MUTEX_RECURSIVE &&
               LOAD(mutex->__data.__owner) == SYS(SYS_gettid);
    return LOAD(mutex->__data.__lock) && !own ? EBUSY : lock_for_real(mutex, deadline);
}

ALWAYS_INLINE int try_mutex(pthread_mutex_t *mutex, struct deadline deadline)
{
    int kind = LOAD(mutex->__data.__kind);
    if (UNLIKELY(kind & KIND_ROBUST_OR_PRIORITY))
        return try_special_mutex(mutex, deadline);
    /* Unlike trylock, a lock that cannot block needs no atomic instruction. */
    if (ONLY_THREAD && !(kind & KIND_SHARED) && !LOAD(mutex->__data.__lock))
        return REAL(pthread_mutex_lock)(mutex);
    return REAL(pthread_mutex_trylock)(mutex);
}

ALWAYS_INLINE int lock(pthread_mutex_t *mutex, struct deadline deadline, uintptr_t site)
{
    if (UNLIKELY(!deadline_is_sound(deadline)))
        return wait_for_mutex(mutex, deadline, site);
    int result = try_mutex(mutex, deadline);
    if (UNLIKELY(result == EBUSY))
        return wait_for_mutex(mutex, deadline, site);
    call_acquired(&(struct lock_name){THA_OBJECT_MUTEX, (uintptr_t)mutex, stamp_of(mutex), site},
                  acquisition_of(mutex, result));
    return result;
}

static NOINLINE int lock_without_deadline(pthread_mutex_t *mutex, uintptr_t site)
{
    return lock(mutex, NO_DEADLINE, site);
}

static NOINLINE int wait_without_deadline(pthread_mutex_t *mutex, uintptr_t site)
{
    return wait_for_mutex(mutex, NO_DEADLINE, site);
}

/* A folded hold of a default mutex takes and drops it just as glibc does, which saves two calls and keeps our work
 * out of the critical section. */
EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    struct recorder *recorder = current;
    struct tha_tally_record *tally =
        LIKELY(LOAD(mutex->__data.__kind) == 0) ? holds_prepare(recorder, MUTEX_NAME(mutex)) : NULL;
    if (UNLIKELY(!tally))
        return lock_without_deadline(mutex, CALLER_SITE);
    if (UNLIKELY(!mutex_word_take(&mutex->__data.__lock)))
        return wait_without_deadline(mutex, CALLER_SITE);
    mutex->__data.__owner = (int)recorder->thread->tid;
    mutex->__data.__nusers++;
    holds_begin_prepared(recorder, tally);
    return 0;
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time)
{
    return lock(mutex, DEADLINE_AT(time), CALLER_SITE);
}

EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    int result = REAL(pthread_mutex_trylock)(mutex);
    if (result != EBUSY)
        call_acquired(MUTEX_NAME(mutex), acquisition_of(mutex, result));
    return result;
}

static NOINLINE int unlock_for_real(pthread_mutex_t *mutex)
{
    return REAL(pthread_mutex_unlock)(mutex);
}

static NOINLINE int unlock_slowly(pthread_mutex_t *mutex)
{
    uint64_t time = is_held_again(mutex) ? 0 : call_time();
    int result = unlock_for_real(mutex);
    call_released((uintptr_t)mutex, time);
    return result;
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (UNLIKELY(is_held_again(mutex) || !holds_end_quickly((uintptr_t)mutex)))
        return unlock_slowly(mutex);
    if (UNLIKELY(mutex->__data.__kind != 0))
        return unlock_for_real(mutex);
    mutex->__data.__owner = 0;
    mutex->__data.__nusers--;
    mutex_word_drop(&mutex->__data.__lock);
    return 0;
}

WRAP_INIT(pthread_mutex_init, MUTEX_NAME(mutex), (pthread_mutex_t * mutex, const pthread_mutexattr_t *attributes),
          mutex, attributes)

EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    if (!stamp_of(mutex))
        call_lock_destroyed((uintptr_t)mutex);
    return REAL(pthread_mutex_destroy)(mutex);
}

#if HAS_CLOCK_WAITS
EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time)
{
    return lock(mutex, DEADLINE_ON(clock, time), CALLER_SITE);
}
#endif

C11_EXPORT(int, mtx_init)(mtx_t *mutex, int type)
{
    int result = REAL(mtx_init)(mutex, type);
    if (result == thrd_success)
        call_lock_made(MUTEX_NAME((pthread_mutex_t *)mutex));
    return result;
}

C11_EXPORT(int, mtx_lock)(pthread_mutex_t *mutex)
{
    return c11_result(lock(mutex, NO_DEADLINE, CALLER_SITE));
}

C11_EXPORT(int, mtx_timedlock)(pthread_mutex_t *mutex, const struct timespec *time)
{
    return c11_result(lock(mutex, DEADLINE_AT(time), CALLER_SITE));
}

C11_EXPORT(int, mtx_trylock)(pthread_mutex_t *mutex)
{
    return c11_result(pthread_mutex_trylock(mutex));
}

C11_EXPORT(int, mtx_unlock)(pthread_mutex_t *mutex)
{
    return c11_result(pthread_mutex_unlock(mutex));
}
