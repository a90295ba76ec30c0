/* The steps of snprintf and sscanf.  SPDX-License-Identifier: MIT
 *
 * A format becomes two lists of these.  The first only measures or reads, and may still leave the
 * call to the library.  The second writes. */
#include "bodies.h"

/* Another object, a shared library, LD_PRELOAD or --wrap may replace a function.  glibc's own lie
 * between its start-up code and its data, and where it is laid out otherwise the test just fails.
 * Only a static link has the loader's code.  Its start-up code cannot be replaced, but the
 * program's own sections may come before the data. */
static inline void require_glibc(const size_t function)
{
    size_t start = address_of("__libc_start_main");
    size_t end = address_of("__tunables_init");
    if (!end) {
        start = address_of("gnu_get_libc_version");
        end = start ? address_of("_IO_2_1_stdin_") : 0;
    }
    if (function < start || function >= end)
        use_library();
}

/* A unit that gives printf conversions of its own defines the marker. */
static inline void require_plain_printf(void)
{
    if (address_of("__ramet_extends_printf"))
        use_library();
}

/* Overlap is undefined, but programs rely on what the library makes of it. */
static inline void require_apart(const char *const a, const size_t a_size, const char *const b,
                                 const size_t b_size)
{
    if ((size_t)a - (size_t)b + a_size - 1 < a_size + b_size - 1)
        use_library();
}

static inline size_t larger(const size_t a, const size_t b)
{
    return a > b ? a : b;
}

/* A width or precision that is an argument. */
static inline size_t plain_amount(const int amount, const int least)
{
    if (amount < least || amount > 1000000)
        use_library();
    return amount;
}

static inline size_t text_length(const char *const text, const size_t most)
{
    if (!text)
        use_library();
    if (most == (size_t)-1)
        return strlen(text);
    return strnlen(text, most);
}

static inline uint64_t magnitude(const int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline size_t count_digits(uint64_t value, const int base)
{
    if (base != 10)
        return (63 - __builtin_clzll(value | 1)) / (base == 8 ? 3 : 4) + 1;
    size_t count = 1;
    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* A prefix is a sign, the x of 0x, or 0 for none. */
static inline size_t prefix_length(const int prefix)
{
    return (prefix != 0) + (prefix >= 'X');
}

/* Exactly `count` digits, which may begin with zeros.  `ten` is the digit after 9. */
static void put_digits(char *at, size_t count, uint64_t value, const int base, const int ten)
{
    const char *const pairs = "00010203040506070809101112131415161718192021222324"
                              "25262728293031323334353637383940414243444546474849"
                              "50515253545556575859606162636465666768697071727374"
                              "75767778798081828384858687888990919293949596979899";
    const char *const digits = ten == 'A' ? "0123456789ABCDEF" : "0123456789abcdef";
    if (base != 10) {
        for (; count; value /= base)
            at[--count] = digits[value % base];
        return;
    }
    for (; count >= 2; value /= 100) {
        count -= 2;
        *(uint16_t *)(at + count) = *(const uint16_t *)(pairs + value % 100 * 2);
    }
    if (count)
        *at = (char)('0' + value);
}

/* Each of these returns where it stopped. */
static inline char *put_number(char *at, const size_t length, const int prefix,
                               const uint64_t value, const int base, const int ten)
{
    char *const end = at + length;
    if (prefix >= 'X')
        *at++ = '0';
    if (prefix)
        *at++ = (char)prefix;
    put_digits(at, end - at, value, base, ten);
    return end;
}

static inline char *put_text(char *const at, const char *const text, const size_t length)
{
    memcpy(at, text, length);
    return at + length;
}

static inline char *put_padding(char *const at, const size_t length, const size_t width)
{
    if (length >= width)
        return at;
    memset(at, ' ', width - length);
    return at + (width - length);
}

/* Only of these bytes and the next is it sure in every locale whether they are white space. */
static inline int is_space(const int byte)
{
    return (byte == ' ') | ((uint32_t)(byte - '\t') < 5);
}

static inline int is_graphic(const int byte)
{
    return (uint32_t)(byte - '!') <= '~' - '!';
}

/* The readers advance `*at`, and return whether the input matched.  What happens where it ends too
 * early, even to errno, is left to the library. */
static inline void skip_space(const uint8_t **const at)
{
    while (is_space(**at))
        ++*at;
    if (!is_graphic(**at))
        use_library();
}

static inline int read_literal(const uint8_t **const at, const int wanted)
{
    if (**at == wanted) {
        ++*at;
        return 1;
    }
    if (!**at)
        use_library();
    return 0;
}

static inline uint32_t digit_value(const int byte, const int base)
{
    const uint32_t decimal = byte - '0';
    const uint32_t letter = (byte | 32) - 'a';
    if (base != 16 || decimal < 10)
        return decimal;
    return letter < 6 ? letter + 10 : 16;
}

/* A base of 0 is that of %i.  A prefix, a plus sign or a number out of range is unusual. */
static inline int read_number(const uint8_t **const at, uint64_t *const result, const size_t width,
                              const int base, const int is_signed, const uint64_t most)
{
    const uint32_t radix = base ? base : 10;
    const uint8_t *const start = *at;
    const int is_negative = is_signed & (*start == '-');
    const uint8_t *const first = start + is_negative;
    uint64_t value = 0;
    for (*at = first; width == (size_t)-1 || (size_t)(*at - start) < width; ++*at) {
        const uint32_t digit = digit_value(**at, radix);
        if (digit >= radix)
            break;
        value = value * radix + digit;
    }
    if (*at == first) {
        if (*start == '-' || *start == '+')
            use_library();
        return 0;
    }
    if (*at - first > (radix == 16 ? 16 : 19) || value > most)
        use_library();
    if (base != 10 && *first == '0' && (!base || (first[1] | 32) == 'x'))
        use_library();
    *result = is_negative ? -value : value;
    return 1;
}

static inline int read_word(const uint8_t **const at, const size_t width)
{
    for (size_t left = width; left && **at && !is_space(**at); left--) {
        if (!is_graphic(**at))
            use_library();
        ++*at;
    }
    return 1;
}

static inline int read_members(const uint8_t **const at, const size_t width,
                               const uint8_t *const positions)
{
    const uint8_t *const start = *at;
    if (!*start)
        use_library();
    for (size_t left = width; left && positions[**at]; left--)
        ++*at;
    return *at != start;
}

static inline int read_bytes(const uint8_t **const at, const size_t width)
{
    for (size_t left = width; left; left--) {
        if (!**at)
            use_library();
        ++*at;
    }
    return 1;
}

/* `end` is the last byte of the input that was looked at. */
static inline void require_room(const char *const to, const size_t size, const char *const input,
                                const void *const end)
{
    if (!to)
        use_library();
    require_apart(to, size, input, (const char *)end - input + 1);
}
