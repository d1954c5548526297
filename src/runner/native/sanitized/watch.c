/* Linked into the sanitized build, for what the sanitizers do not find under confinement.
 *
 * Unset values. Each variable that has no initialiser, and each place that allocates, has a
 * number. Those up to LABCHECK_FILL_UP_TO start full of FILL, and the rest of zeros. The compiler
 * reports every branch and comparison here, and their digest is printed at the end. If two runs
 * that differ only in the fill have different digests or output, an unset value was used.
 *
 * Leaks. LeakSanitizer needs ptrace, so the blocks that nothing points to are found here.
 *
 * judge/memory/report.rs reads what this prints. */
#define _GNU_SOURCE
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* As a number it is huge, and as a pointer it is never valid. */
#define FILL 0xfe
#define MAX_FILLED (1 << 20)
#define MAX_BLOCKS (1 << 24)
#define MAX_NOTED 64
#define MAX_LEAKS 12
#define MAX_FRAMES 16
#define CALLER ((uintptr_t)__builtin_return_address(0) - 1)
#define WEAK __attribute__((weak))

void __sanitizer_set_death_callback(void (*)(void));
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t), void (*)(const volatile void *));
int __sanitizer_get_ownership(const volatile void *);
size_t __asan_get_alloc_stack(void *, void **, size_t, int *);
void *__asan_get_current_fake_stack(void);
void *__asan_addr_is_in_fake_stack(void *, void *, void **, void **);
extern char __libc_single_threaded WEAK;

struct addresses {
    int count;
    uintptr_t all[MAX_NOTED];
};

static uint64_t fill_up_to, budget = UINT64_MAX, steps, digest;
static struct addresses allocators, uses;
static int is_child, main_returned, must_free_all;
static void *main_frame;

static void note(struct addresses *list, uintptr_t address) {
    for (int i = 0; i < list->count; i++)
        if (list->all[i] == address) return;
    int at = list->count;
    if (at < MAX_NOTED) list->all[at] = address, list->count = at + 1;
}

static void print(const char *name, const struct addresses *list) {
    dprintf(2, "labcheck-%s:", name);
    for (int i = 0; i < list->count; i++) dprintf(2, " %lx", (unsigned long)list->all[i]);
    dprintf(2, "\n");
}

static int has_threads(void) { return &__libc_single_threaded && !__libc_single_threaded; }

static void summarise(const char *ending) {
    if (is_child) return;
    dprintf(2, "\nlabcheck-summary: %s %llx %llx %d\n", ending, (unsigned long long)steps, (unsigned long long)digest, has_threads());
    print("allocators", &allocators);
    print("uses", &uses);
}

/* Unset values */

static void step(uint64_t value) {
    digest = (digest ^ value) * 0x100000001b3ull;
    digest ^= digest >> 29;
    if (++steps <= budget) return;
    summarise("cut");
    _exit(0);
}

/* A filled char is -2 or 254 once it is an int. */
static void compared(uintptr_t at, uint64_t value, uint64_t mask) {
    value &= mask;
    if (value == (0xfefefefefefefefeull & mask) || value == (mask ^ 1) || value == FILL) note(&uses, at);
    step(value);
}

#define COMPARISON(name, type, bits, mask)       \
    void __sanitizer_cov_trace_##name(type one, type other) { \
        union { type value; bits raw; } both[2] = {{one}, {other}}; \
        compared(CALLER, both[0].raw, mask);     \
        compared(CALLER, both[1].raw, mask);     \
    }
#define WHOLE(bytes, type) COMPARISON(cmp##bytes, type, type, (type)-1) COMPARISON(const_cmp##bytes, type, type, (type)-1)
WHOLE(1, uint8_t)
WHOLE(2, uint16_t)
WHOLE(4, uint32_t)
WHOLE(8, uint64_t)
COMPARISON(cmpf, float, uint32_t, UINT32_MAX)
COMPARISON(cmpd, double, uint64_t, UINT64_MAX)

void __sanitizer_cov_trace_switch(uint64_t value, void *cases) { (void)cases, compared(CALLER, value, UINT32_MAX); }
void __sanitizer_cov_trace_pc(void) { step(CALLER); }
void labcheck_step(void) { step(0); }

void labcheck_unset(void *start, unsigned long bytes, unsigned long number) {
    volatile char *byte = start;
    char fill = number <= fill_up_to ? (char)FILL : 0;
    for (size_t i = 0; i < bytes && i < MAX_FILLED; i++) byte[i] = fill;
}

/* For an object of a class, which the compiler filled with its pattern before the constructor ran.
 * GCC and Clang each have their own. */
void labcheck_unset_members(void *start, unsigned long bytes, unsigned long number) {
    uint32_t *word = start;
    for (size_t i = 0; i < bytes / 4 && (uintptr_t)start % 4 == 0; i++)
        if (word[i] == 0xfefefefe || word[i] == 0xaaaaaaaa) labcheck_unset(&word[i], 4, number);
}

static void *allocated(char *block, size_t from, size_t to, uintptr_t by) {
    note(&allocators, by);
    if (block && from < to) labcheck_unset(block + from, to - from, by);
    return block;
}

/* The last two are `new` and `new[]`. */
#define ALLOCATOR(name)              \
    void *__real_##name(size_t) WEAK; \
    void *__wrap_##name(size_t bytes) { return allocated(__real_##name(bytes), 0, bytes, CALLER); }
ALLOCATOR(malloc)
ALLOCATOR(_Znwm)
ALLOCATOR(_Znam)

void *__real_realloc(void *, size_t);
void *__wrap_realloc(void *old, size_t bytes) {
    size_t had = old && __sanitizer_get_ownership(old) ? malloc_usable_size(old) : 0;
    return allocated(__real_realloc(old, bytes), had, bytes, CALLER);
}

/* Leaks */

struct block {
    char *start;
    size_t bytes, age;
    int is_reached;
};

/* Every block that was ever allocated, and at the end those that are still there, by address. They
 * are mapped, so that no search for pointers comes upon them. */
static struct block *blocks, **unsearched;
static size_t block_count, unsearched_count;
static int is_logging;

static void *mapped(size_t bytes) {
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static void on_malloc(const volatile void *start, size_t bytes) {
    size_t at = is_logging ? __atomic_fetch_add(&block_count, 1, __ATOMIC_RELAXED) : MAX_BLOCKS;
    if (at < MAX_BLOCKS) blocks[at] = (struct block){(char *)start, bytes, at, 0};
}

static void on_free(const volatile void *start) { (void)start; }

/* Of two blocks at one address, the newer comes first. */
static int by_address(const void *one, const void *other) {
    const struct block *a = one, *b = other;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : (a->age < b->age) - (a->age > b->age);
}

static int by_age(const void *one, const void *other) {
    const struct block *a = one, *b = other;
    return (a->age > b->age) - (a->age < b->age);
}

/* A pointer into a block, or just past its end, reaches it. */
static void search(void *start, void *end) {
    for (char **word = (char **)(((uintptr_t)start + 7) & ~7ul); word + 1 <= (char **)end; word++) {
        size_t low = 0, high = block_count;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (blocks[middle].start <= *word) low = middle + 1;
            else high = middle;
        }
        struct block *block = low ? &blocks[low - 1] : NULL;
        if (!block || block->is_reached || *word > block->start + block->bytes) continue;
        block->is_reached = 1;
        unsearched[unsearched_count++] = block;
    }
}

/* The sanitizers' own tables are left out: they are huge, and know every block. */
static int search_globals(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    /* The program itself has no name here. After `exit` it has had no chance to tidy up. */
    int is_given_up = must_free_all && main_returned && !*library->dlpi_name;
    if (__builtin_strstr(library->dlpi_name, "san.so") || is_given_up) return 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &library->dlpi_phdr[i];
        char *start = part->p_type == PT_TLS ? library->dlpi_tls_data : (char *)(library->dlpi_addr + part->p_vaddr);
        int is_data = part->p_type == PT_TLS || (part->p_type == PT_LOAD && part->p_flags & PF_W);
        if (is_data && start) search(start, start + part->p_memsz);
    }
    return 0;
}

/* After `exit`, the variables of the functions that were running still count. The sanitizer keeps
 * some of them apart, in frames that the real stack points to. */
static void search_stack(void) {
    void *apart = __asan_get_current_fake_stack(), *start, *end;
    search(__builtin_frame_address(0), main_frame);
    for (void **word = __builtin_frame_address(0); word < (void **)main_frame; word++)
        if (__asan_addr_is_in_fake_stack(apart, *word, &start, &end)) search(start, end);
}

/* The C library keeps a list of the open files, so none is ever lost, and they are followed here. */
static struct {
    FILE *file;
    uintptr_t by;
} opened[MAX_NOTED];

static void replace_file(FILE *old, FILE *new, uintptr_t by) {
    for (int i = 0; i < MAX_NOTED; i++) {
        if (opened[i].file != old) continue;
        opened[i].file = new, opened[i].by = by;
        return;
    }
}

FILE *__real_fopen(const char *, const char *);
FILE *__wrap_fopen(const char *name, const char *mode) {
    FILE *file = __real_fopen(name, mode);
    replace_file(NULL, file, CALLER);
    return file;
}

int __real_fclose(FILE *);
int __wrap_fclose(FILE *file) {
    replace_file(file, NULL, 0);
    return __real_fclose(file);
}

static void print_open_files(void) {
    for (int i = 0; i < MAX_NOTED; i++)
        if (opened[i].file) print("leak", &(struct addresses){1, {opened[i].by}});
}

static void keep_live_blocks(void) {
    size_t all = block_count;
    qsort(blocks, all, sizeof *blocks, by_address);
    block_count = 0;
    for (size_t i = 0; i < all; i++) {
        int is_older = block_count > 0 && blocks[block_count - 1].start == blocks[i].start;
        if (!is_older && __sanitizer_get_ownership(blocks[i].start)) blocks[block_count++] = blocks[i];
    }
}

/* The calls that made each block that is lost, the oldest first and each chain of calls once. */
static void print_leaks(void) {
    struct addresses printed = {0};
    qsort(blocks, block_count, sizeof *blocks, by_age);
    for (size_t i = 0; i < block_count && printed.count < MAX_LEAKS; i++) {
        if (blocks[i].is_reached) continue;
        void *frames[MAX_FRAMES];
        struct addresses calls = {0};
        int thread, before = printed.count;
        size_t count = __asan_get_alloc_stack(blocks[i].start, frames, MAX_FRAMES, &thread);
        uintptr_t chain = 0;
        for (size_t at = 0; at < count; at++) note(&calls, (uintptr_t)frames[at] - 1), chain = 31 * chain + (uintptr_t)frames[at];
        note(&printed, chain);
        if (printed.count > before) print("leak", &calls);
    }
}

/* This runs after the program's own handlers and destructors. Other threads' stacks cannot be
 * searched, so a program that has had threads is not said to leak. */
__attribute__((destructor(101))) static void finish(void) {
    summarise("ended");
    budget = UINT64_MAX;
    if (is_child || has_threads() || !is_logging || block_count > MAX_BLOCKS) return;
    is_logging = 0;
    keep_live_blocks();
    dl_iterate_phdr(search_globals, NULL);
    if (!main_returned) search_stack();
    while (unsearched_count > 0) {
        struct block *block = unsearched[--unsearched_count];
        search(block->start, block->start + block->bytes);
    }
    print_leaks();
    if (must_free_all && main_returned) print_open_files();
}

int __real_main(int, char **, char **);
int __wrap_main(int count, char **words, char **environment) {
    main_frame = __builtin_frame_address(0);
    int status = __real_main(count, words, environment);
    main_returned = 1;
    return status;
}

static void die(void) { summarise("died"); }
static void become_child(void) { is_child = 1; }

static uint64_t setting(const char *name, uint64_t otherwise) {
    return getenv(name) ? strtoull(getenv(name), NULL, 16) : otherwise;
}

__attribute__((constructor(101))) static void begin(void) {
    fill_up_to = setting("LABCHECK_FILL_UP_TO", 0);
    budget = setting("LABCHECK_BUDGET", UINT64_MAX);
    must_free_all = (int)setting("LABCHECK_FREE_ALL", 0);
    blocks = mapped(MAX_BLOCKS * sizeof *blocks);
    unsearched = mapped(MAX_BLOCKS * sizeof *unsearched);
    is_logging = blocks && unsearched && __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
    __sanitizer_set_death_callback(die);
    pthread_atfork(NULL, NULL, become_child);
    dprintf(2, "\1labcheck started\n");
}
