/* Rwlocks, spinlocks, semaphores and barriers. */
#include "runtime/base/real.h"
#include "runtime/wrappers/calls.h"
#include "runtime/wrappers/deadlines.h"

#include <pthread.h>
#include <semaphore.h>

#define RWLOCK_NAME(lock)                                                                                          \
    LOCK_NAME(THA_OBJECT_RWLOCK, lock, (lock)->__data.__shared ? NULL : (uint64_t *)&(lock)->__data.__pad2)
#define SPINLOCK_NAME(lock) LOCK_NAME(THA_OBJECT_SPINLOCK, lock, NULL)
#define SEMAPHORE_NAME(semaphore) LOCK_NAME(THA_OBJECT_SEMAPHORE, semaphore, NULL)
#define BARRIER_NAME(barrier) LOCK_NAME(THA_OBJECT_BARRIER, barrier, NULL)

#define WRAP_DESTROY(name, parameter)                                                                              \
    EXPORT int name(parameter)                                                                                     \
    {                                                                                                              \
        call_lock_destroyed((uintptr_t)lock);                                                                      \
        return REAL(name)(lock);                                                                                   \
    }

#define WRAP_TRY(name, lock_name, acquisition, parameter)                                                          \
    EXPORT int name(parameter)                                                                                     \
    {                                                                                                              \
        int result = REAL(name)(lock);                                                                             \
        if (!result)                                                                                               \
            call_acquired(lock_name(lock), acquisition);                                                           \
        return result;                                                                                             \
    }

#define WRAP_UNLOCK(name, parameter)                                                                               \
    EXPORT int name(parameter)                                                                                     \
    {                                                                                                              \
        if (LIKELY(holds_end_quickly((uintptr_t)lock)))                                                            \
            return REAL(name)(lock);                                                                               \
        uint64_t time = call_time();                                                                               \
        int result = REAL(name)(lock);                                                                             \
        call_released((uintptr_t)lock, time);                                                                      \
        return result;                                                                                             \
    }

/* clang-format off */
WRAP_INIT(pthread_rwlock_init, RWLOCK_NAME(lock), (pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes), lock, attributes)
WRAP_INIT(pthread_spin_init, SPINLOCK_NAME(lock), (pthread_spinlock_t *lock, int shared), lock, shared)
WRAP_INIT(sem_init, SEMAPHORE_NAME(lock), (sem_t *lock, int shared, unsigned value), lock, shared, value)
WRAP_INIT(pthread_barrier_init, BARRIER_NAME(lock), (pthread_barrier_t *lock, const pthread_barrierattr_t *attributes, unsigned count),
          lock, attributes, count)
WRAP_DESTROY(pthread_rwlock_destroy, pthread_rwlock_t *lock)
WRAP_DESTROY(pthread_spin_destroy, pthread_spinlock_t *lock)
WRAP_DESTROY(sem_destroy, sem_t *lock)
WRAP_DESTROY(sem_close, sem_t *lock)
WRAP_DESTROY(pthread_barrier_destroy, pthread_barrier_t *lock)
WRAP_TRY(pthread_rwlock_tryrdlock, RWLOCK_NAME, ACQUIRED_LOCK, pthread_rwlock_t *lock)
WRAP_TRY(pthread_rwlock_trywrlock, RWLOCK_NAME, ACQUIRED_LOCK, pthread_rwlock_t *lock)
WRAP_TRY(pthread_spin_trylock, SPINLOCK_NAME, ACQUIRED_LOCK, pthread_spinlock_t *lock)
WRAP_TRY(sem_trywait, SEMAPHORE_NAME, ACQUIRED_COUNT, sem_t *lock)
WRAP_UNLOCK(pthread_rwlock_unlock, pthread_rwlock_t *lock)
WRAP_UNLOCK(pthread_spin_unlock, pthread_spinlock_t *lock)
/* clang-format on */

ALWAYS_INLINE int lock_rwlock(pthread_rwlock_t *lock, bool write, struct deadline deadline)
{
    if (deadline_is_sound(deadline) &&
        (write ? REAL(pthread_rwlock_trywrlock)(lock) : REAL(pthread_rwlock_tryrdlock)(lock)) == 0) {
        call_acquired(RWLOCK_NAME(lock), ACQUIRED_LOCK);
        return 0;
    }
    const struct lock_name *name = RWLOCK_NAME(lock);
    struct call call;
    struct wait_target target = {.kind = write ? THA_TALLY_WRLOCK : THA_TALLY_RDLOCK, .has_timeout = deadline.form};
    call_begin(&call, target, name);
    int result = write ? CALL_BY_DEADLINE(deadline, pthread_rwlock_wrlock, pthread_rwlock_timedwrlock,
                                          pthread_rwlock_clockwrlock, lock)
                       : CALL_BY_DEADLINE(deadline, pthread_rwlock_rdlock, pthread_rwlock_timedrdlock,
                                          pthread_rwlock_clockrdlock, lock);
    call_end_acquiring(&call, result != 0, name, result ? ACQUIRED_NOTHING : ACQUIRED_LOCK);
    return result;
}

ALWAYS_INLINE int wait_for_semaphore(sem_t *semaphore, struct deadline deadline)
{
    const struct lock_name *name = SEMAPHORE_NAME(semaphore);
    if (deadline_is_sound(deadline)) {
        /* The real call acts on a pending cancellation even if it need not wait. */
        pthread_testcancel();
        int program_errno = errno;
        if (REAL(sem_trywait)(semaphore) == 0) {
            call_acquired(name, ACQUIRED_COUNT);
            return 0;
        }
        errno = program_errno;
    }
    struct call call;
    call_begin(&call, (struct wait_target){.kind = THA_TALLY_SEMAPHORE, .has_timeout = deadline.form}, name);
    int result = CALL_BY_DEADLINE(deadline, sem_wait, sem_timedwait, sem_clockwait, semaphore);
    call_end_acquiring(&call, result != 0, name, result ? ACQUIRED_NOTHING : ACQUIRED_COUNT);
    return result;
}

EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    return lock_rwlock(lock, false, NO_DEADLINE);
}

EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    return lock_rwlock(lock, true, NO_DEADLINE);
}

EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time)
{
    return lock_rwlock(lock, false, DEADLINE_AT(time));
}

EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time)
{
    return lock_rwlock(lock, true, DEADLINE_AT(time));
}

EXPORT int sem_wait(sem_t *semaphore)
{
    return wait_for_semaphore(semaphore, NO_DEADLINE);
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *time)
{
    return wait_for_semaphore(semaphore, DEADLINE_AT(time));
}

#if HAS_CLOCK_WAITS
EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock, const struct timespec *time)
{
    return lock_rwlock(lock, false, DEADLINE_ON(clock, time));
}

EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock, const struct timespec *time)
{
    return lock_rwlock(lock, true, DEADLINE_ON(clock, time));
}

EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time)
{
    return wait_for_semaphore(semaphore, DEADLINE_ON(clock, time));
}
#endif

EXPORT int sem_post(sem_t *semaphore)
{
    call_wake(SEMAPHORE_NAME(semaphore));
    return REAL(sem_post)(semaphore);
}

EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
    if (LIKELY(REAL(pthread_spin_trylock)(lock) == 0)) {
        call_acquired(SPINLOCK_NAME(lock), ACQUIRED_LOCK);
        return 0;
    }
    const struct lock_name *name = SPINLOCK_NAME(lock);
    struct call call;
    call_begin(&call, (struct wait_target){.kind = THA_TALLY_SPIN}, name);
    int result = REAL(pthread_spin_lock)(lock);
    call_end_acquiring(&call, false, name, ACQUIRED_LOCK);
    return result;
}

EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    struct call call;
    call_begin(&call, (struct wait_target){.kind = THA_TALLY_BARRIER}, BARRIER_NAME(barrier));
    int result = REAL(pthread_barrier_wait)(barrier);
    /* glibc makes the last to arrive the serial thread. */
    call_end_barrier(&call, result == PTHREAD_BARRIER_SERIAL_THREAD);
    return result;
}
