/* A variadic packer interprets a literal format on every call. BY_HAND calls the typed writers
 * directly. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
static inline unsigned char *put(unsigned char *p, uint64_t x, int n)
{
    memcpy(p, &x, n);
    return p + n;
}
static unsigned char *vpack(unsigned char *p, const char *format, va_list ap)
{
    for (; *format; format++)
        switch (*format) {
        case 'b':
            p = put(p, va_arg(ap, unsigned), 1);
            break;
        case 'h':
            p = put(p, va_arg(ap, unsigned), 2);
            break;
        case 'i':
            p = put(p, va_arg(ap, unsigned), 4);
            break;
        case 'q':
            p = put(p, va_arg(ap, uint64_t), 8);
            break;
        case 'x':
            *p++ = 0;
            break;
        case 's': {
            const char *s = va_arg(ap, const char *);
            size_t n = strlen(s);
            memcpy(p, s, n);
            p += n;
            break;
        }
        default:
            return 0;
        }
    return p;
}
static unsigned char *pack(unsigned char *p, const char *format, ...)
{
    va_list ap;
    va_start(ap, format);
    p = vpack(p, format, ap);
    va_end(ap);
    return p;
}
unsigned char out[1 << 15];
int main(int argc, char **argv)
{
    uint64_t sum = 0;
    for (unsigned r = 0; r < 8000; r++) {
        unsigned char *p = out;
        for (unsigned i = argc; i < 1000; i++) {
#ifdef BY_HAND
            p = put(put(put(put(p, i, 1), 0, 1), r, 2), i * r, 4);
            p = put(put(put(p, sum, 8), i, 2), r, 2);
#else
            p = pack(p, "bxhi", i, r, i * r);
            p = pack(p, "qhh", sum, i, r);
#endif
        }
        sum = sum * 31 + out[r] + (p - out);
    }
    printf("%llu\n", (unsigned long long)sum);
}
