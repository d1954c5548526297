/* What language/c/instrument.rs puts in a program. `watch.c` says what it is for. */
#pragma GCC system_header
#define LABCHECK_SANITIZED
#ifdef __cplusplus
extern "C" {
#endif
void labcheck_step(void);
void labcheck_unset(void *, unsigned long, unsigned long);
void labcheck_unset_members(void *, unsigned long, unsigned long);
#ifdef __cplusplus
}
/* `item` is the variable, or one element of it if it is an array. */
#define LABCHECK_UNSET(variable, item, number) \
    (__is_trivially_constructible(__typeof__(item)) ? labcheck_unset : labcheck_unset_members)( \
        (void *)__builtin_addressof(item), sizeof(variable), number)
#define LABCHECK_CONSTRUCTED(variable, number) \
    labcheck_unset_members((void *)__builtin_addressof(variable), __is_class(__typeof__(variable)) ? sizeof(variable) : 0, number)
#define LABCHECK_NULL __null
#else
#define LABCHECK_UNSET(variable, item, number) labcheck_unset((void *)&(variable), sizeof(variable), number)
#define LABCHECK_NULL (void *)0
#endif
/* GCC makes a function return NULL where it sees it return the address of its own variable. */
#define LABCHECK_ADDRESS(address) \
    __extension__({ __typeof__((address) + 0) labcheck_address = (address); labcheck_address; })
