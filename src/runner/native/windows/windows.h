#pragma GCC system_header
/* Comes before a program that uses something of Windows. It includes no header, since the program
 * may yet choose the library's features. The macros that it needs from `names.txt` follow. */
#ifdef __cplusplus
extern "C" {
#endif
int labcheck_key(int);
int labcheck_nothing(void);
int labcheck_sleep(unsigned long);
int labcheck_scan(void *, const char *, const char *, ...);
char *labcheck_line(char *, unsigned long);
int labcheck_open(void **, const char *, const char *);
int labcheck_copy(char *, const char *, int);
char *labcheck_recase(char *, int);
char *labcheck_reverse(char *);
char *labcheck_digits(int, char *, int);
#ifdef __cplusplus
}
#endif
/* C++ lets a program leave out the size of an array. */
#define LABCHECK_SECOND(first, second, ...) second
#define LABCHECK_LAST(...) LABCHECK_SECOND(__VA_ARGS__, __VA_ARGS__, 0)
