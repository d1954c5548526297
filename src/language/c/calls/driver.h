/* What the lines of a driver of [calls] use. It follows the student's code, so it includes no
 * header, and all of its names start with lc_. */
void lc_begin(int lc_is_strict);
/* Writes the reply to the last step, and gives the next one's callable, or -1. */
int lc_next(void);
long long lc_whole(void);
/* The length of the collection that comes next. */
long lc_peek(void);
double lc_decimal(void);
char *lc_text(void);
/* A text with room to grow in place. */
char *lc_buffer(void);
void *lc_room(unsigned long lc_bytes);
void lc_hold(const void *, unsigned long lc_bytes);
int lc_is(const char *, const char *);
void lc_copy_text(char *lc_into, unsigned long lc_bytes);

void **lc_slot(long long);
/* The class of the object in a slot, or -1. */
int lc_kind(long long);
void lc_keep(void *, int lc_class);
void lc_forget(long long);
int lc_is_getter(int);
void lc_nest(int);

void lc_put(const char *);
void lc_put_count(char lc_letter, long long);
void lc_put_whole(long long, double lc_exactly);
void lc_put_decimal(double);
void lc_put_text(const char *);

#ifdef __cplusplus
void lc_caught(void);
void lc_put_bytes(const char *, unsigned long);

template <class lc_T> struct lc_plain { typedef lc_T type; };
template <class lc_T> struct lc_plain<lc_T &> { typedef lc_T type; };
template <class lc_T> auto lc_put_text(const lc_T &lc_it) -> decltype((void) lc_it.size()) {
    lc_put_bytes(lc_it.data(), lc_it.size());
}
template <class lc_T> void lc_text_field(lc_T &lc_it) { lc_it = lc_text(); }
template <unsigned long lc_N> void lc_text_field(char (&lc_it)[lc_N]) { lc_copy_text(lc_it, lc_N); }
template <class lc_T> lc_T *lc_address(lc_T *lc_it) { return lc_it; }
template <class lc_T> const lc_T *lc_address(const lc_T &lc_it) { return &lc_it; }
template <class lc_T> lc_T *lc_kept(lc_T *lc_it) { return lc_it; }
template <class lc_T> lc_T *lc_kept(const lc_T &lc_it) { return new lc_T(lc_it); }
/* An object, for a container of objects or of pointers to them. */
template <class lc_T> struct lc_object {
    lc_T *lc_it;
    operator lc_T *() const { return lc_it; }
    operator const lc_T &() const { if (!lc_it) throw 0; return *lc_it; }
};
template <class lc_T> lc_object<lc_T> lc_either(lc_T *lc_it) { return {lc_it}; }
#else
#define lc_text_field(lc_it) lc_copy_text(lc_it, sizeof lc_it)
#endif
