/* Pins the clock and the sources of randomness of an unmodified native program.
 *
 * It is PRELOADED into Rust programs and executables, and linked into C and C++ programs. There the
 * functions are weak, so a student's own of the same name wins; or in a static program, the linker
 * has each one WRAPPED. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <execinfo.h>
#endif

#ifdef WRAPPED
#define PIN(name) __wrap_##name
#define REAL(name) ({ extern __typeof__(name) __real_##name; __real_##name; })
#else
#define PIN(name) __attribute__((weak)) name
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#endif
#define SECOND 1000000000ull

static uint64_t state, wall_base, steady_base, passed;
static const char *answers = "";
static int started, read_the_world, steerable;

/* SplitMix64. */
static uint64_t draw(void) {
    uint64_t z = __atomic_add_fetch(&state, 0x9e3779b97f4a7c15ull, __ATOMIC_RELAXED);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
    return z ^ (z >> 31);
}

/* Other libraries' constructors can call in before this one's has run. */
static void start(void) {
    if (started) return;
    started = 1;
    const char *seed = getenv("LABCHECK_SEED"), *steering = getenv("LABCHECK_ANSWERS");
    state = seed ? strtoull(seed, NULL, 10) : 0;
    state = draw();
    if (steering) answers = steering;
    /* Both clocks stay in the past, so a wait until "now plus a little" cannot hang. */
    wall_base = 1735689600 * SECOND + draw() % (360 * 86400 * SECOND);
    steady_base = draw() % (10 * SECOND);
}

static uint64_t read_clock(int steady) {
    start();
    read_the_world = 1;
    uint64_t now = __atomic_add_fetch(&passed, 1000 + draw() % 4000000, __ATOMIC_RELAXED);
    return now + (steady ? steady_base : wall_base);
}

static void fill(void *buffer, size_t length) {
    start();
    read_the_world = 1;
    for (size_t i = 0; i < length; i++) ((unsigned char *)buffer)[i] = (unsigned char)draw();
}

time_t PIN(time)(time_t *out) {
    time_t now = (time_t)(read_clock(0) / SECOND);
    if (out) *out = now;
    return now;
}

int PIN(clock_gettime)(clockid_t clock_id, struct timespec *out) {
    uint64_t now = read_clock(clock_id != CLOCK_REALTIME);
    *out = (struct timespec){.tv_sec = (time_t)(now / SECOND), .tv_nsec = (long)(now % SECOND)};
    return 0;
}

int PIN(gettimeofday)(struct timeval *restrict out, void *restrict zone) {
    (void)zone;
    uint64_t now = read_clock(0);
    out->tv_sec = (time_t)(now / SECOND);
    out->tv_usec = (suseconds_t)(now % SECOND / 1000);
    return 0;
}

clock_t PIN(clock)(void) { return (clock_t)(read_clock(1) / (SECOND / CLOCKS_PER_SEC)); }

/* A pause for effect passes at once, on the pinned clock. A longer one is a hang. */
int PIN(nanosleep)(const struct timespec *length, struct timespec *left) {
    if (length->tv_sec >= 10) return REAL(nanosleep)(length, left);
    __atomic_add_fetch(&passed, (uint64_t)length->tv_sec * SECOND + (uint64_t)length->tv_nsec, __ATOMIC_RELAXED);
    return 0;
}

int PIN(usleep)(useconds_t length) {
    return nanosleep(&(struct timespec){length / 1000000, length % 1000000 * 1000L}, NULL);
}

unsigned PIN(sleep)(unsigned length) { return (unsigned)nanosleep(&(struct timespec){length, 0}, NULL); }

/* A generator with a fixed seed keeps its true sequence: no other could really happen. */
void PIN(srand)(unsigned seed) {
    steerable = read_the_world;
    REAL(srand)(seed);
}

void PIN(srandom)(unsigned seed) {
    steerable = read_the_world;
    REAL(srandom)(seed);
}

/* An answer below 65536 is a place in the range; one above is a count, for `rand() % n`. */
static long steer(long fair) {
    if (!steerable || !*answers) return fair;
    char *end = (char *)answers;
    long answer = *answers == ',' ? -1 : strtol(answers, &end, 10);
    answers = *end ? end + 1 : end;
    if (answer < 0) return fair;
    return answer >= 65536 ? answer - 65536 : answer == 0 ? 0 : answer * 32768 + 16384;
}

int PIN(rand)(void) {
    static int (*real)(void);
    if (!real) real = REAL(rand);
    return (int)steer(real());
}

long PIN(random)(void) {
    static long (*real)(void);
    if (!real) real = REAL(random);
    return steer(real());
}

int PIN(getentropy)(void *buffer, size_t length) {
    fill(buffer, length);
    return 0;
}

uint32_t PIN(arc4random)(void) {
    uint32_t value;
    fill(&value, sizeof value);
    return value;
}

#ifdef __linux__
ssize_t PIN(getrandom)(void *buffer, size_t length, unsigned flags) {
    (void)flags;
    fill(buffer, length);
    return (ssize_t)length;
}

int PIN(clock_nanosleep)(clockid_t clock_id, int flags, const struct timespec *length, struct timespec *left) {
    return flags ? REAL(clock_nanosleep)(clock_id, flags, length, left) : nanosleep(length, left);
}

/* libstdc++'s std::random_device. */
unsigned PIN(_ZNSt13random_device9_M_getvalEv)(void *device) {
    (void)device;
    return arc4random();
}

/* Rust's older getrandom crates go round the C function. */
long PIN(syscall)(long number, ...) {
    static long (*real)(long, ...);
    if (!real) real = REAL(syscall);
    long a[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) a[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_getrandom) return fill((void *)a[0], (size_t)a[1]), a[1];
    return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* Set only for programs that use their id for nothing but a seed. */
pid_t PIN(getpid)(void) {
    if (!getenv("LABCHECK_PIN_PID")) return (pid_t)syscall(SYS_getpid);
    start();
    read_the_world = 1;
    return (pid_t)(1000 + wall_base % 4000000);
}
#endif

#ifndef PRELOADED
/* Keeps what was printed before a crash or a hang, and says where the crash was. */
static void dying(int signal_number) {
    fflush(stdout);
#ifdef __GLIBC__
    void *frames[24];
    int count = signal_number == SIGXCPU ? 0 : backtrace(frames, 24);
    for (int i = 1; i < count; i++) {
        /* Beyond the faulting frame, an address is that of the instruction after the call. */
        fprintf(stderr, "%s%p", i == 1 ? "\nlabcheck-frames: " : " ", (void *)((char *)frames[i] - (i > 2)));
    }
#endif
    raise(signal_number);
}
#endif

__attribute__((constructor(101))) static void prepare(void) {
    start();
    if (getenv("LABCHECK_TYPED")) {
        /* As at a terminal, where asking for input shows the prompt. */
        setvbuf(stdin, NULL, _IOLBF, 0);
        setvbuf(stdout, NULL, _IOLBF, 0);
    }
#ifndef PRELOADED
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = dying, .sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) sigaction(fatal[i], &action, NULL);
#endif
}
