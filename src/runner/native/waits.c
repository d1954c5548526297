
/* Makes sleeps and timed waits agree with the pinned clock. It follows `pins.c`, in the same unit.
 *
 * A short sleep passes at once. A timed wait really waits, since what it waits for takes real
 * time, and the pinned clock moves on if it times out. A WRAPPED program has only sleeps. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/select.h>
#ifdef __linux__
#include <linux/futex.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#endif

/* A sleep of this many seconds is a hang, and really happens. */
#define LONG_SLEEP 10

static uint64_t nanoseconds(const struct timespec *time) {
    return (uint64_t)time->tv_sec * SECOND + (uint64_t)time->tv_nsec;
}

/* Moves the pinned clock on, unless it is there already. `time` counts as `passed` does. */
static void reach(uint64_t time) {
    uint64_t now = pass(0);
    while (now < time && !__atomic_compare_exchange_n(&passed, &now, time, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
}

#ifdef WRAPPED
static int take_turn(uint64_t length) { return (void)length, 0; }
#else
struct sleeper {
    uint64_t wakes;
    struct sleeper *next;
};

static pthread_mutex_t sleepers_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t sleepers_changed = PTHREAD_COND_INITIALIZER;
/* The next to wake is first. */
static struct sleeper *sleepers;
static uint64_t skipped;
static int has_company;

int PIN(pthread_create)(pthread_t *restrict id, const pthread_attr_t *restrict how, void *(*work)(void *), void *restrict with) {
    has_company = 1;
    return REAL(pthread_create)(id, how, work, with);
}

pid_t PIN(fork)(void) {
    has_company = 1;
    pid_t child = REAL(fork)();
    if (child == 0) sleepers = NULL;
    return child;
}

static uint64_t real_time(clockid_t clock_id) {
    struct timespec now;
    REAL(clock_gettime)(clock_id, &now);
    return nanoseconds(&now);
}

/* Whether all other threads and processes are waiting. Where labcheck cannot be asked, the answer
 * is yes only for a program that has started none. */
static int others_wait(void) {
    return lseek(-1, OTHERS_WAIT, SEEK_SET) < 0 && (errno == ESRCH || !has_company);
}

/* Really sleeps only while another thread or process has work to do, and skips the rest. So
 * sleepers wake in their true order. Only the sleeper that is due first polls. The others wait with
 * no timeout, so labcheck sees them as idle. It fails if a signal ends the sleep. */
static int take_turn(uint64_t length) {
    int saved = errno, result = 0, cancel;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
    pthread_mutex_lock(&sleepers_lock);
    struct sleeper me = {real_time(CLOCK_MONOTONIC) + skipped + length, NULL}, **place = &sleepers;
    while (*place && (*place)->wakes <= me.wakes) place = &(*place)->next;
    me.next = *place;
    *place = &me;
    for (int may_skip = 0; result == 0;) {
        uint64_t now = real_time(CLOCK_MONOTONIC) + skipped;
        if (sleepers != &me) {
            may_skip = 0;
            pthread_cond_wait(&sleepers_changed, &sleepers_lock);
        } else if (may_skip || now >= me.wakes) {
            if (now < me.wakes) skipped += me.wakes - now;
            break;
        } else {
            pthread_mutex_unlock(&sleepers_lock);
            may_skip = others_wait();
            if (!may_skip) result = REAL(nanosleep)(&(struct timespec){0, 1000000}, NULL);
            pthread_mutex_lock(&sleepers_lock);
        }
    }
    for (place = &sleepers; *place != &me; place = &(*place)->next) {}
    *place = me.next;
    pthread_cond_broadcast(&sleepers_changed);
    pthread_mutex_unlock(&sleepers_lock);
    pthread_setcancelstate(cancel, NULL);
    pthread_testcancel();
    errno = result == 0 ? saved : EINTR;
    return result;
}
#endif

/* The pins call this and not `nanosleep`, since a student may have a function of that name. */
static int pause_for(const struct timespec *length, struct timespec *left) {
    uint64_t until = pass(0) + nanoseconds(length);
    int is_real = length->tv_sec < 0 || length->tv_sec >= LONG_SLEEP;
    int result = is_real ? REAL(nanosleep)(length, left) : take_turn(nanoseconds(length));
    if (result == 0) reach(until);
    else if (left && !is_real) *left = *length;
    return result;
}

int PIN(nanosleep)(const struct timespec *length, struct timespec *left) { return pause_for(length, left); }

int PIN(usleep)(useconds_t length) {
    return pause_for(&(struct timespec){length / 1000000, length % 1000000 * 1000L}, NULL);
}

unsigned PIN(sleep)(unsigned length) { return pause_for(&(struct timespec){length, 0}, NULL) == 0 ? 0 : length; }

#ifdef __linux__
/* A deadline does not always say which clock it is on, but the steady one starts near 0. */
static int is_steady(const struct timespec *deadline) { return deadline->tv_sec < 1000000000; }

/* The deadline as `passed` counts. One that is centuries off is brought nearer, to fit. */
static uint64_t as_passed(const struct timespec *deadline) {
    start();
    uint64_t base = is_steady(deadline) ? steady_base : wall_base;
    uint64_t time = deadline->tv_sec < 0 ? 0 : deadline->tv_sec > 9000000000 ? 9000000000 * SECOND : nanoseconds(deadline);
    return time > base ? time - base : 0;
}

static uint64_t left_until(const struct timespec *deadline) {
    uint64_t then = as_passed(deadline), now = pass(0);
    return then > now ? then - now : 0;
}

int PIN(clock_nanosleep)(clockid_t clock_id, int is_deadline, const struct timespec *time, struct timespec *left) {
    (void)clock_id;
    struct timespec length = is_deadline ? from_nanoseconds(left_until(time)) : *time;
    return pause_for(&length, is_deadline ? NULL : left) == 0 ? 0 : errno;
}
#endif

#if defined __linux__ && !defined WRAPPED
static struct timespec on_real_clock(const struct timespec *deadline) {
    return from_nanoseconds(real_time(is_steady(deadline) ? CLOCK_MONOTONIC : CLOCK_REALTIME) + left_until(deadline));
}

/* The body of a function that waits until `deadline`. `call` waits until `&real`. */
#define UNTIL(call, timed_out)                      \
    struct timespec real = on_real_clock(deadline); \
    int result = call;                              \
    if (timed_out) reach(as_passed(deadline));      \
    return result

/* The body of a function that waits for up to `length`, and gives 0 if nothing happens. */
#define WITHIN(call, length)             \
    uint64_t until = pass(0) + (length); \
    int result = call;                   \
    if (result == 0) reach(until);       \
    return result

#define DEADLINE const struct timespec *restrict deadline
#define TIMED(name, type) \
    int PIN(name)(type *restrict it, DEADLINE) { UNTIL(REAL(name)(it, &real), result == ETIMEDOUT); }
#define CLOCKED(name, type) \
    int PIN(name)(type *restrict it, clockid_t on, DEADLINE) { UNTIL(REAL(name)(it, on, &real), result == ETIMEDOUT); }

TIMED(pthread_mutex_timedlock, pthread_mutex_t)
TIMED(pthread_rwlock_timedrdlock, pthread_rwlock_t)
TIMED(pthread_rwlock_timedwrlock, pthread_rwlock_t)

int PIN(sem_timedwait)(sem_t *restrict it, DEADLINE) { UNTIL(REAL(sem_timedwait)(it, &real), result && errno == ETIMEDOUT); }

int PIN(pthread_timedjoin_np)(pthread_t it, void **value, const struct timespec *deadline) {
    UNTIL(REAL(pthread_timedjoin_np)(it, value, &real), result == ETIMEDOUT);
}

int PIN(poll)(struct pollfd *files, nfds_t count, int milliseconds) {
    WITHIN(REAL(poll)(files, count, milliseconds), (uint64_t)milliseconds * 1000000);
}

int PIN(epoll_wait)(int file, struct epoll_event *events, int count, int milliseconds) {
    WITHIN(REAL(epoll_wait)(file, events, count, milliseconds), (uint64_t)milliseconds * 1000000);
}

int PIN(select)(int count, fd_set *restrict in, fd_set *restrict out, fd_set *restrict bad, struct timeval *restrict time) {
    struct timespec length = {time ? time->tv_sec : 0, time ? time->tv_usec * 1000 : 0};
    /* With no files it is an old way to sleep. */
    if (count == 0 && time) return pause_for(&length, NULL);
    WITHIN(REAL(select)(count, in, out, bad, time), nanoseconds(&length));
}

#if defined __GLIBC__ && __GLIBC_MINOR__ >= 30
#include <threads.h>

CLOCKED(pthread_mutex_clocklock, pthread_mutex_t)
CLOCKED(pthread_rwlock_clockrdlock, pthread_rwlock_t)
CLOCKED(pthread_rwlock_clockwrlock, pthread_rwlock_t)

int PIN(sem_clockwait)(sem_t *restrict it, clockid_t on, DEADLINE) {
    UNTIL(REAL(sem_clockwait)(it, on, &real), result && errno == ETIMEDOUT);
}

int PIN(pthread_cond_clockwait)(pthread_cond_t *restrict it, pthread_mutex_t *restrict lock, clockid_t on, DEADLINE) {
    UNTIL(REAL(pthread_cond_clockwait)(it, lock, on, &real), result == ETIMEDOUT);
}

/* glibc has two functions of this name, and dlsym can give the obsolete one. */
int PIN(pthread_cond_timedwait)(pthread_cond_t *restrict it, pthread_mutex_t *restrict lock, DEADLINE) {
    return pthread_cond_clockwait(it, lock, is_steady(deadline) ? CLOCK_MONOTONIC : CLOCK_REALTIME, deadline);
}

int PIN(cnd_timedwait)(cnd_t *restrict it, mtx_t *restrict lock, DEADLINE) {
    if (is_t1) return REAL(cnd_timedwait)(it, lock, deadline);
    UNTIL(REAL(cnd_timedwait)(it, lock, &real), result == thrd_timedout);
}

int PIN(mtx_timedlock)(mtx_t *restrict it, DEADLINE) {
    if (is_t1) return REAL(mtx_timedlock)(it, deadline);
    UNTIL(REAL(mtx_timedlock)(it, &real), result == thrd_timedout);
}

int PIN(thrd_sleep)(const struct timespec *length, struct timespec *left) { return pause_for(length, left); }
#endif

/* Rust's and libstdc++'s timed waits, and Rust's older getrandom crates, go round the C functions. */
long PIN(syscall)(long number, ...) {
    static long (*real)(long, ...);
    if (!real) real = REAL(syscall);
    long a[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) a[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_getrandom) return fill((void *)a[0], (size_t)a[1]), a[1];
    int wait = number == SYS_futex && a[3] ? (int)a[1] & FUTEX_CMD_MASK : -1;
    struct timespec *time = (struct timespec *)a[3], deadline;
    uint64_t until = wait == FUTEX_WAIT ? pass(0) + nanoseconds(time) : 0;
    if (wait == FUTEX_WAIT_BITSET) {
        until = as_passed(time);
        deadline = on_real_clock(time);
        a[3] = (long)&deadline;
    }
    long result = real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (result < 0 && errno == ETIMEDOUT) reach(until);
    return result;
}
#endif
