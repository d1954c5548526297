/* Pins the clock and the sources of randomness of an unmodified native program.
 *
 * It is PRELOADED into Rust programs and executables, and linked into C and C++ programs. There the
 * functions are weak, so a student's own of the same name wins; or in a static program, the linker
 * has each one WRAPPED. A SANITIZED program leaves its memory and its crashes to the sanitizers.
 * `waits.c` follows it, in the same unit. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <execinfo.h>
#include <malloc.h>
#endif

#ifdef WRAPPED
#define PIN(name) __wrap_##name
#define REAL(name) ({ extern __typeof__(name) __real_##name; __real_##name; })
#else
#define PIN(name) __attribute__((weak)) name
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#endif
#define SECOND 1000000000ull
/* docs/marking.md describes the clock, which is the same in each language. */
#define FINE_READINGS 2000
#define TYPING_TIME 1618033989ull
/* Seeking to one of these offsets asks labcheck a question. See linux/questions.rs. */
#define OTHERS_WAIT 0x7c4c4301
#define LINES_TYPED 0x7c4c4302

static uint64_t state, wall_base, steady_base, passed, readings;
static long lines_seen;
static const char *answers = "";
static int started, is_t1, steers_engines, is_typed, read_the_world, steerable;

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
    const char *version = getenv("LABCHECK_VERSION");
    is_t1 = version && *version == '1';
    steers_engines = version && *version >= '3';
    is_typed = getenv("LABCHECK_TYPED") != NULL;
    wall_base = 1735689600 * SECOND + draw() % (360 * 86400 * SECOND);
    steady_base = draw() % (10 * SECOND);
}

static uint64_t pass(uint64_t length) { return __atomic_add_fetch(&passed, length, __ATOMIC_RELAXED); }

/* The C library reads its input out of the pins' sight, so labcheck counts the lines. */
static void pass_typing_time(int is_first_reading) {
    int saved = errno;
    long lines = (long)lseek(-1, LINES_TYPED, SEEK_SET);
    errno = saved;
    if (lines <= lines_seen) return;
    if (!is_first_reading) pass((uint64_t)(lines - lines_seen) * TYPING_TIME);
    lines_seen = lines;
}

/* The latest readings of the clock and the system's random numbers. */
static uint64_t drawn[16];

static uint64_t remember(uint64_t value) {
    static unsigned count;
    return drawn[__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED) % 16] = value;
}

static uint64_t read_clock(int steady) {
    start();
    read_the_world = 1;
    uint64_t reading = __atomic_add_fetch(&readings, 1, __ATOMIC_RELAXED);
    int is_fine = !is_t1 && reading <= FINE_READINGS;
    if (is_fine && is_typed) pass_typing_time(reading == 1);
    uint64_t now = pass(1000 + draw() % (is_fine && reading > 1 ? 20000 : 4000000));
    return remember(now + (steady ? steady_base : wall_base));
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

static struct timespec from_nanoseconds(uint64_t time) {
    return (struct timespec){.tv_sec = (time_t)(time / SECOND), .tv_nsec = (long)(time % SECOND)};
}

int PIN(clock_gettime)(clockid_t clock_id, struct timespec *out) {
    *out = from_nanoseconds(read_clock(clock_id != CLOCK_REALTIME));
    return 0;
}

int PIN(timespec_get)(struct timespec *out, int base) {
    start();
    if (is_t1) return REAL(timespec_get)(out, base);
    *out = from_nanoseconds(read_clock(0));
    return base;
}

int PIN(gettimeofday)(struct timeval *restrict out, void *restrict zone) {
    (void)zone;
    uint64_t now = read_clock(0);
    out->tv_sec = (time_t)(now / SECOND);
    out->tv_usec = (suseconds_t)(now % SECOND / 1000);
    return 0;
}

clock_t PIN(clock)(void) { return (clock_t)(read_clock(1) / (SECOND / CLOCKS_PER_SEC)); }

/* A generator with a fixed seed is not steered: no other sequence could really happen. */
void PIN(srand)(unsigned seed) {
    steerable = read_the_world;
    REAL(srand)(seed);
}

void PIN(srandom)(unsigned seed) {
    steerable = read_the_world;
    REAL(srandom)(seed);
}

/* The next steering answer, or -1 to leave the call alone. One below 65536 is a position in the
 * range, in 65536ths: 32768 makes `rand()` give about RAND_MAX / 2. From there up it is 65536 plus
 * a count, for `rand() % n`: 65536 + 13 makes `rand()` give 13. */
static long next_answer(void) {
    if (!*answers) return -1;
    char *end = (char *)answers;
    long answer = *answers == ',' ? -1 : strtol(answers, &end, 10);
    answers = *end ? end + 1 : end;
    return answer;
}

/* These two are for random.hpp. */
long labcheck_answer(void) {
    start();
    return steers_engines ? next_answer() : -1;
}

/* Whether a seed is one of `drawn`, in any unit of time. A seed is often cut to 32 bits. A
 * small one may be fixed, and equal to a reading by chance. */
int labcheck_is_drawn(unsigned long long seed) {
    for (size_t i = 0; i < 16; i++)
        for (uint64_t unit = 1; unit <= (drawn[i] >> 32 ? SECOND : 1); unit *= 1000)
            if (drawn[i] / unit > 100000 && (uint32_t)(drawn[i] / unit) == (uint32_t)seed) return 1;
    return 0;
}

static long steer(long fair) {
    long answer = steerable ? next_answer() : -1;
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
    return (uint32_t)remember(value);
}

#ifdef __linux__
ssize_t PIN(getrandom)(void *buffer, size_t length, unsigned flags) {
    (void)flags;
    fill(buffer, length);
    return (ssize_t)length;
}

/* libstdc++'s std::random_device. */
unsigned PIN(_ZNSt13random_device9_M_getvalEv)(void *device) {
    (void)device;
    return arc4random();
}

/* Set only for programs that use their id for nothing but a seed. */
pid_t PIN(getpid)(void) {
    if (!getenv("LABCHECK_PIN_PID")) return REAL(getpid)();
    start();
    read_the_world = 1;
    return (pid_t)(1000 + wall_base % 4000000);
}
#endif

#if !defined PRELOADED && !defined SANITIZED
#define HANDLES_CRASHES
#endif

#ifndef PRELOADED
/* Windows' commands for its console window do nothing here, and succeed. */
int PIN(system)(const char *command) {
    static const char *const known[] = {"cls", "pause", "color", "title", "mode", "chcp"};
    const char *word = command ? command + strspn(command, " ") : "";
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        size_t length = strlen(known[i]);
        if (strncasecmp(word, known[i], length) == 0 && strchr(" >&", word[length])) return 0;
    }
    return REAL(system)(command);
}
#endif

#if defined HANDLES_CRASHES && defined __GLIBC__
/* These leave the heap laid out as on the student's machine, so that a slip does what it did there.
 * They call glibc by its own names, since a student may have functions with the usual ones. */
void *__libc_malloc(size_t);
void *__libc_realloc(void *, size_t);
void __libc_free(void *);

/* Memory that a program has not set is zero, so that its mark does not depend on what was there.
 * A page that is zero already is only read, and so takes no memory. */
static void *zeroed(void *block, size_t from) {
    volatile uint64_t *words = block;
    for (size_t i = from / 8, count = malloc_usable_size(block) / 8; i < count; i++)
        if (words[i]) words[i] = 0;
    return block;
}

/* A block from this size up is always new from the kernel. */
#define MAPPED_BYTES (32 << 20)

void *PIN(malloc)(size_t bytes) { return bytes < MAPPED_BYTES ? zeroed(__libc_malloc(bytes), 0) : __libc_malloc(bytes); }

void *PIN(realloc)(void *old, size_t bytes) {
    size_t had = malloc_usable_size(old);
    return zeroed(__libc_realloc(old, bytes), had);
}

/* glibc marks a freed block with a random key in its second word, by which it knows a double free.
 * A program that reads freed memory would print that, so a fixed number stands in for it. */
#define FREED 0x6465657266646565ull

/* With threads, another could take a block as soon as it is freed. */
static int is_alone(void) {
    extern char __libc_single_threaded __attribute__((weak));
    return &__libc_single_threaded && __libc_single_threaded;
}

void PIN(free)(void *block) {
    static uint64_t key;
    volatile uint64_t *word = (uint64_t *)block + 1;
    int is_in_heap = block && is_alone() && (char *)block + 16 <= (char *)sbrk(0);
    if (is_in_heap && key && *word == FREED) *word = key;
    uint64_t before = is_in_heap ? *word : 0;
    __libc_free(block);
    /* The heap may have shrunk. No pointer has its top bits set, and a key nearly always has. */
    if (is_in_heap && (char *)block + 16 <= (char *)sbrk(0) && *word != before && *word >> 48) {
        key = *word;
        *word = FREED;
    }
}
#endif

#ifdef HANDLES_CRASHES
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
    if (is_typed) {
        /* As at a terminal, where asking for input shows the prompt. */
        setvbuf(stdin, NULL, _IOLBF, 0);
        setvbuf(stdout, NULL, _IOLBF, 0);
    }
#ifdef HANDLES_CRASHES
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = dying, .sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) sigaction(fatal[i], &action, NULL);
#endif
}
