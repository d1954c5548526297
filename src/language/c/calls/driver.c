/* The driver of [calls] in C and C++: reads steps and writes replies, as calls/script.rs describes.
 * It knows no expected answer. It calls little of the library, since a lab may well ask students
 * for a strlen or a strcmp of their own. `driver.h` comes before it, in the same unit. */
#include <stdio.h>
#include <stdlib.h>
#ifndef _WIN32
#include <sys/mman.h>
#include <unistd.h>
#endif

#define MAX_SLOTS 4096
#define SPARE_BYTES 4096

struct bytes { char *start; size_t length, room; };

static struct bytes request, reply;
static const char *word;
static void *slots[MAX_SLOTS];
/* Each slot's class, plus 1. */
static int kinds[MAX_SLOTS];
static char getters[MAX_SLOTS];
static long long result_slot;
static int is_strict, nesting;

static void add(struct bytes *to, char one) {
    if (to->length + 2 > to->room) to->start = (char *)realloc(to->start, to->room = 2 * to->room + 256);
    to->start[to->length++] = one;
    to->start[to->length] = 0;
}

/* Gives the next word, which ends at a space. */
static const char *take(void) {
    const char *taken = word;
    while (*word > ' ') word++;
    while (*word && *word <= ' ') word++;
    return taken;
}

static long long whole(const char *digits) {
    long long number = 0, sign = *digits == '-' ? -1 : 1;
    for (digits += sign < 0; *digits >= '0' && *digits <= '9'; digits++)
        number = 10 * number + sign * (*digits - '0');
    return number;
}

void lc_begin(int strict) {
    is_strict = strict;
    for (int one; (one = getchar()) != EOF;) add(&request, (char)one);
    word = request.start ? request.start : "0";
    for (long long count = whole(take()); count > 0; count--) getters[whole(take()) % MAX_SLOTS] = 1;
    lc_put("ready");
}

int lc_next(void) {
    static int has_begun;
    printf("\1labcheck:%s\n", reply.start);
    fflush(stdout);
    reply.length = 0;
    nesting = 0;
    while (has_begun && *word && *take() != ';') {}
    has_begun = 1;
    if (!*word) return -1;
    int index = (int)whole(take());
    result_slot = whole(take());
    return index;
}

long long lc_whole(void) {
    const char *taken = take();
    return *taken == 't' ? 1 : *taken == 'n' ? -1 : whole(taken + 1);
}

long lc_peek(void) { return (long)whole(word + 1); }

double lc_decimal(void) { return strtod(take() + 1, NULL); }

static char hexadecimal(char digit) { return (char)(digit <= '9' ? digit - '0' : digit - 'a' + 10); }

static char *text_of(int is_argument) {
    const char *from = take();
    if (*from == 'n') return NULL;
    size_t bytes = (size_t)(word - from) + (is_argument ? SPARE_BYTES : 0);
    char *text = (char *)(is_argument ? lc_room(bytes) : calloc(bytes, 1)), *to = text;
    for (from++; *from > ' '; from += *from == '%' ? 3 : 1)
        *to++ = *from == '%' ? (char)(16 * hexadecimal(from[1]) + hexadecimal(from[2])) : *from;
    return text;
}

char *lc_text(void) { return text_of(0); }

char *lc_buffer(void) { return text_of(1); }

void lc_copy_text(char *into, unsigned long bytes) {
    const char *text = lc_text();
    for (; *text && bytes > 1; bytes--) *into++ = *text++;
    *into = 0;
}

/* For the reference, an array ends at a guard page, or under the seed 2 starts after one. A call
 * that reads outside it then crashes, and is left out of the task. A student's array has zeros
 * around it, so that the same bad index always gives the same result. */
void *lc_room(unsigned long bytes) {
#ifdef LABCHECK_SANITIZED
    return calloc(bytes, 1);
#endif
#ifdef MAP_ANONYMOUS
    size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes / page + 1) * page;
    void *mapped = MAP_FAILED;
    if (is_strict) mapped = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped != MAP_FAILED && mprotect((char *)mapped + page, usable, PROT_READ | PROT_WRITE) == 0)
        return (char *)mapped + page + (lc_is(getenv("LABCHECK_SEED"), "2") ? 0 : usable - bytes);
#endif
    return (char *)calloc(bytes + 2 * SPARE_BYTES, 1) + SPARE_BYTES;
}

/* What a call gives back is the caller's to free. Keeps it reachable, so no leak is reported. */
void lc_hold(const void *value, unsigned long bytes) {
#ifdef LABCHECK_SANITIZED
    static void *held;
    void **copy = (void **)calloc(sizeof held + bytes, 1);
    for (unsigned long at = 0; at < bytes; at++) ((char *)(copy + 1))[at] = ((const char *)value)[at];
    *copy = held;
    held = copy;
#endif
    (void)value, (void)bytes;
}

int lc_is(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

void **lc_slot(long long slot) { return &slots[slot]; }

int lc_kind(long long slot) { return slot < 0 || slot >= MAX_SLOTS ? -1 : kinds[slot] - 1; }

void lc_keep(void *object, int kind) {
    if (result_slot < 0 || result_slot >= MAX_SLOTS) return;
    slots[result_slot] = object;
    kinds[result_slot] = kind + 1;
}

void lc_forget(long long slot) { kinds[slot] = 0; }

/* Objects that return each other are described two deep. */
int lc_is_getter(int index) { return nesting < 2 && getters[index % MAX_SLOTS]; }

void lc_nest(int step) { nesting += step; }

void lc_put(const char *text) {
    while (*text) add(&reply, *text++);
}

void lc_put_count(char letter, long long count) {
    char text[32];
    snprintf(text, sizeof text, " %c%lld", letter, count);
    lc_put(text);
}

void lc_put_decimal(double number) {
    char text[48];
    snprintf(text, sizeof text, " d%.17g", number);
    lc_put(text);
}

/* A student may return a decimal where a whole number is asked for. */
void lc_put_whole(long long number, double exactly) {
    if (exactly > -1e15 && exactly < 1e15 && exactly != (double)number) lc_put_decimal(exactly);
    else lc_put_count('i', number);
}

void lc_put_bytes(const char *text, unsigned long length) {
    for (lc_put(" s"); length > 0; length--, text++) {
        add(&reply, '%');
        add(&reply, "0123456789abcdef"[(unsigned char)*text >> 4]);
        add(&reply, "0123456789abcdef"[*text & 15]);
    }
}

void lc_put_text(const char *text) {
    unsigned long length = 0;
    while (text && text[length]) length++;
    if (text) lc_put_bytes(text, length);
    else lc_put(" n");
}

#ifdef __cplusplus
#include <cxxabi.h>
#include <stdexcept>
#include <typeinfo>

#define PARENT(name) if (dynamic_cast<const std::name *>(caught)) lc_put("%20" #name)

static void put_thrown(const std::exception *caught) {
    const char *name = abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), 0, 0, 0);
    for (const char *at = name; at && *at && *at != '<'; at++) name = *at == ':' ? at + 1 : name;
    reply.length = 0;
    lc_put("threw s");
    for (; name && *name > ' ' && *name != '<'; name++) add(&reply, *name);
    PARENT(invalid_argument); PARENT(out_of_range); PARENT(domain_error); PARENT(length_error);
    PARENT(overflow_error); PARENT(underflow_error); PARENT(range_error);
    PARENT(logic_error); PARENT(runtime_error); PARENT(exception);
    const char *message = caught ? caught->what() : "";
    lc_put_text(message);
    /* The library's messages name its own functions, as in "vector::_M_range_check" and "stoi". */
    bool is_librarys = lc_is(message, "stoi") || lc_is(message, "stol") || lc_is(message, "stod");
    for (; *message; message++) is_librarys |= message[0] == ':' && message[1] == ':';
    if (is_librarys && is_strict) reply.length = 0;
    lc_put(is_librarys && is_strict ? "skipped" : " s i0");
}

void lc_caught(void) {
    try {
        throw;
    } catch (const std::bad_alloc &) {
        throw;
    } catch (const std::exception &caught) {
        put_thrown(&caught);
    } catch (...) {
        put_thrown(nullptr);
    }
}
#endif
