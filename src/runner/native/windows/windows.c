/* Stand-ins for the functions of Windows that first-year programs call. `names.txt` gives them
 * their usual names, in the programs that need them. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_ITEMS 16

/* On Windows a key needs no Enter, and getch never sees the line break that scanf has left. In a
 * case each key may stand on a line of its own, so line breaks are passed over, unless the program
 * looks for Enter after the keys that it has read, as it does for a password. */
int labcheck_key(int looks_for_enter) {
    static int follows_key;
    int key;
    fflush(stdout);
    do key = getchar();
    while (key == '\n' && !(looks_for_enter && follows_key));
    follows_key = key != '\n';
    if (key != EOF && !looks_for_enter) {
        int next = getchar();
        if (next != '\n') ungetc(next, stdin);
    }
    return key == '\n' ? '\r' : key;
}

int labcheck_nothing(void) { return 0; }

int labcheck_sleep(unsigned long milliseconds) {
    sleep((unsigned)(milliseconds / 1000));
    return usleep((useconds_t)(milliseconds % 1000 * 1000));
}

/* Takes each buffer's size out of the arguments, and puts it in the format as a width. The macros
 * end the arguments with zeros, so a size that was left out at the end is 0, and limits nothing. */
int labcheck_scan(void *file, const char *text, const char *format, ...) {
    char plain[strlen(format) + 12 * MAX_ITEMS + 1], *to = plain;
    void *items[MAX_ITEMS] = {0};
    int count = 0;
    va_list given;
    va_start(given, format);
    while (*format && count < MAX_ITEMS) {
        if ((*to++ = *format++) != '%') continue;
        const char *letter = format + strspn(format, "*0123456789hljztL"), *end = letter;
        if (*letter == '[') end = strchr(letter + (letter[1] == '^' && letter[2] ? 3 : letter[1] ? 2 : 1), ']');
        if (!end || !*end) break;
        if (*format != '*' && *letter != '%') {
            items[count++] = va_arg(given, void *);
            unsigned size = strchr("sc[", *letter) ? va_arg(given, unsigned) : 0;
            if (size > 1 && *letter != 'c' && format == letter) to += sprintf(to, "%u", size - 1);
        }
        while (format <= end) *to++ = *format++;
    }
    va_end(given);
    strcpy(to, format);
#define FOUR(from) items[from], items[from + 1], items[from + 2], items[from + 3]
#define ITEMS FOUR(0), FOUR(4), FOUR(8), FOUR(12)
    return text ? sscanf(text, plain, ITEMS) : fscanf(file ? file : stdin, plain, ITEMS);
}

char *labcheck_line(char *into, unsigned long size) {
    if (!fgets(into, (int)size, stdin)) return NULL;
    char *end = strchr(into, '\n');
    /* A line that just fills the buffer leaves its line break unread. */
    int next = end ? '\n' : getchar();
    if (next != '\n') ungetc(next, stdin);
    if (end) *end = 0;
    return into;
}

int labcheck_open(void **file, const char *name, const char *mode) {
    return (*file = fopen(name, mode)) ? 0 : errno;
}

int labcheck_copy(char *into, const char *from, int appends) {
    strcpy(into + (appends ? strlen(into) : 0), from);
    return 0;
}

char *labcheck_recase(char *text, int is_upper) {
    for (char *at = text; *at; at++) *at = (char)(is_upper ? toupper : tolower)((unsigned char)*at);
    return text;
}

char *labcheck_reverse(char *text) {
    for (size_t left = 0, right = strlen(text); left + 1 < right; left++) {
        char kept = text[left];
        text[left] = text[--right];
        text[right] = kept;
    }
    return text;
}

char *labcheck_digits(int number, char *into, int base) {
    int is_negative = number < 0 && base == 10;
    unsigned rest = is_negative ? 0u - (unsigned)number : (unsigned)number;
    char *to = into;
    do *to++ = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % (unsigned)base];
    while (rest /= (unsigned)base);
    if (is_negative) *to++ = '-';
    *to = 0;
    return labcheck_reverse(into);
}
