/* Mutexes and condition variables. */
#include "runtime/c11.h"
#include "runtime/calls.h"
#include "runtime/deadlines.h"
#include "runtime/real.h"

#include <linux/futex.h>
#include <pthread.h>

/* Bits of glibc's __kind, which the static initialisers make part of its ABI. */
#define KIND_TYPE 3
#define KIND_ROBUST_OR_PRIORITY (16 | 32 | 64)
#define KIND_SHARED 128

ALWAYS_INLINE uint64_t *stamp_of(pthread_mutex_t *mutex)
{
    /* Only robust mutexes use their list. */
    return mutex->__data.__kind & (KIND_ROBUST_OR_PRIORITY | KIND_SHARED) ? NULL
                                                                          : (uint64_t *)&mutex->__data.__list;
}

#define MUTEX_NAME(mutex) LOCK_NAME(THA_OBJECT_MUTEX, mutex, stamp_of(mutex))
#define CONDITION_NAME(condition) LOCK_NAME(THA_OBJECT_CONDITION, condition, NULL)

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

static NOINLINE int lock(pthread_mutex_t *mutex, struct deadline deadline, uintptr_t site)
{
    if (UNLIKELY(!deadline_is_sound(deadline)))
        return wait_for_mutex(mutex, deadline, site);
    int result = UNLIKELY(LOAD(mutex->__data.__kind) & KIND_ROBUST_OR_PRIORITY)
                     ? try_special_mutex(mutex, deadline)
                     : REAL(pthread_mutex_trylock)(mutex);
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
 * out of the critical section. The futex word is 0 when free, 1 when taken, and 2 when awaited. */
EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    struct recorder *recorder = current;
    struct tha_tally_record *tally =
        LIKELY(LOAD(mutex->__data.__kind) == 0) ? holds_prepare(recorder, MUTEX_NAME(mutex)) : NULL;
    if (UNLIKELY(!tally))
        return lock_without_deadline(mutex, CALLER_SITE);
    if (UNLIKELY(!__atomic_compare_exchange_n(&mutex->__data.__lock, &(int){0}, 1, false, __ATOMIC_ACQUIRE,
                                              __ATOMIC_RELAXED)))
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
    if (UNLIKELY(__atomic_exchange_n(&mutex->__data.__lock, 0, __ATOMIC_RELEASE) > 1))
        SYS(SYS_futex, &mutex->__data.__lock, FUTEX_WAKE_PRIVATE, 1);
    return 0;
}

EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    int result = REAL(pthread_mutex_init)(mutex, attributes);
    if (!result)
        call_lock_made(MUTEX_NAME(mutex));
    return result;
}

EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    if (!stamp_of(mutex))
        call_lock_destroyed((uintptr_t)mutex);
    return REAL(pthread_mutex_destroy)(mutex);
}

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
EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time)
{
    return lock(mutex, DEADLINE_ON(clock, time), CALLER_SITE);
}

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

EXPORT int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes)
{
    int result = REAL(pthread_cond_init)(condition, attributes);
    if (!result)
        call_lock_made(CONDITION_NAME(condition));
    return result;
}

EXPORT int pthread_cond_destroy(pthread_cond_t *condition)
{
    call_lock_destroyed((uintptr_t)condition);
    return REAL(pthread_cond_destroy)(condition);
}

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
