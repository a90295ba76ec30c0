/* The fixed part of every generated program.  What a program does not use, the compiler drops. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#define VISIBLE static __attribute__((noinline, unused))
#define OPAQUE static __attribute__((noipa, unused))
#ifndef FIELDS
#define FIELDS
#endif

typedef unsigned (*operation_t)(unsigned, unsigned);
struct config;
typedef void (*hook_t)(struct config *, unsigned);

struct entry {
    unsigned char kind;
    short operand;
};

struct methods {
    operation_t operation;
    const struct entry *table;
};

struct inner {
    unsigned x;
    unsigned short y;
};

struct config {
    unsigned f0, f1;
    FIELDS
    struct inner inner;
    unsigned array[3];
    unsigned low : 3, high : 7;
    int sign : 4;
    union {
        unsigned word;
        int whole;
        short halves[2];
        unsigned char bytes[4];
    } both;
    double real;
    operation_t operation;
    hook_t hook;
    const struct methods *methods;
    struct config *next;
    unsigned *cell;
};

static unsigned checksum, fuel, settings[4], level = 3, mode, spare_cell;
static char spelling[] = "b-a";
static struct config *saved;
static struct inner *saved_inner;
static unsigned *saved_cell;
static size_t disguised;

static inline void note(unsigned value)
{
    checksum = (checksum ^ value) * 16777619u + (checksum >> 15);
}

static inline int spend(void)
{
    return fuel && fuel--;
}

static inline unsigned quotient(unsigned a, unsigned b)
{
    return b ? a / b + b : a;
}

static inline unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static inline unsigned rotate(unsigned a, unsigned b)
{
    return a << (b & 31) | a >> (-b & 31);
}

static inline unsigned classify(double x)
{
    return (unsigned)(int)(x * 2) + (__builtin_signbit(x) ? 100 : 0);
}

static inline struct config *outer(struct inner *p)
{
    return (struct config *)((char *)p - offsetof(struct config, inner));
}

VISIBLE unsigned peek(const struct config *p)
{
    return quotient(1000, p->f0) + p->f1 + p->inner.x;
}

VISIBLE struct config *same(struct config *p)
{
    return p;
}

VISIBLE struct config *pick(unsigned first, struct config *a, struct config *b)
{
    return first ? a : b;
}

OPAQUE struct config *hide(struct config *p)
{
    return p;
}

OPAQUE void keep(struct config *p)
{
    saved = p;
}

OPAQUE void poke(struct config *p, unsigned value)
{
    p->f0 = p->inner.x = value;
}

/* Writes through every pointer that the program may have put away. */
OPAQUE void disturb(unsigned value)
{
    saved->f0 = value;
    saved_inner->x++;
    ++*saved_cell;
    ((struct config *)(disguised ^ 64))->f1 ^= 1;
}

VISIBLE void fill(unsigned char *to, unsigned count, unsigned value)
{
    while (count--)
        *to++ = (unsigned char)value;
}

VISIBLE void store_each(int count, ...)
{
    va_list cells;
    va_start(cells, count);
    while (count--)
        *va_arg(cells, unsigned *) += 2;
    va_end(cells);
}

VISIBLE void *allocate(size_t size)
{
    void *block = __builtin_malloc(size);
    if (!block)
        __builtin_abort();
    return block;
}

VISIBLE void *allocate_zeroed(size_t size)
{
    return size & 1 ? __builtin_calloc(size, 1) : __builtin_memset(allocate(size), 0, size);
}

VISIBLE void *allocate_twice(size_t size)
{
    return __builtin_realloc(allocate_zeroed(8), size);
}

#ifdef __cplusplus
static int handlers;

struct handler_count {
    handler_count() { handlers++; }
    ~handler_count() { handlers--; }
};

struct scope_guard {
    unsigned *cell, value;
    __attribute__((noinline)) ~scope_guard() { *cell = value; }
};

VISIBLE void fail()
{
    if (handlers && spend())
        throw 1u;
}

struct shape;
VISIBLE void measure(const shape *s);

/* The base's constructor and destructor make virtual calls, while the dynamic type differs. */
struct shape {
    unsigned side;
    __attribute__((noinline)) explicit shape(unsigned side) : side(side) { measure(this); }
    virtual ~shape() { measure(this); }
    virtual unsigned area(unsigned scale) const { return quotient(scale, side); }
};

struct label {
    unsigned text = 9;
    virtual ~label() {}
};

struct square : shape {
    explicit square(unsigned side) : shape(side) {}
    unsigned area(unsigned scale) const override { return side * side + scale; }
};

/* Its shape is not at offset 0, so calls go through a thunk. */
struct sign : label, shape {
    explicit sign(unsigned side) : shape(side + 1) {}
    unsigned area(unsigned scale) const override { return side + text * scale; }
};

VISIBLE void measure(const shape *s)
{
    note(s->area(12));
}
#else
static jmp_buf *handler;

VISIBLE void fail(void)
{
    if (handler)
        longjmp(*handler, 1);
}

VISIBLE void protect(hook_t hook, struct config *p, unsigned depth)
{
    jmp_buf here, *previous = handler;
    handler = &here;
    if (setjmp(here))
        note(peek(p));
    else
        hook(p, depth);
    handler = previous;
}
#endif
