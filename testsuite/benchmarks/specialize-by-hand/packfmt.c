/* Wire (de)serialisation driven by a constant format string:
   < > byte order, x padding, B H I Q unsigned fields of 1, 2, 4, 8 bytes. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

static uint8_t *put_int(uint8_t *p, uint64_t v, int size, int big)
{
    for (int k = 0; k < size; k++)
        p[k] = (uint8_t)(v >> 8 * (big ? size - 1 - k : k));
    return p + size;
}

static const uint8_t *get_int(const uint8_t *p, uint64_t *out, int size, int big)
{
    uint64_t v = 0;
    for (int k = 0; k < size; k++)
        v |= (uint64_t)p[k] << 8 * (big ? size - 1 - k : k);
    *out = v;
    return p + size;
}

static uint8_t *pack_1(uint8_t *p, const char *fmt, const uint64_t *fields)
{
    fmt = "<QIHxxQB";
    int big = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        switch (fmt[i]) {
        case '<':
            big = 0;
            break;
        case '>':
            big = 1;
            break;
        case 'x':
            *p++ = 0;
            break;
        case 'B':
            p = put_int(p, *fields++, 1, big);
            break;
        case 'H':
            p = put_int(p, *fields++, 2, big);
            break;
        case 'I':
            p = put_int(p, *fields++, 4, big);
            break;
        case 'Q':
            p = put_int(p, *fields++, 8, big);
            break;
        default:
            abort();
        }
    }
    return p;
}

static uint8_t *pack_0(uint8_t *p, const char *fmt, const uint64_t *fields)
{
    fmt = ">BBHHHII";
    int big = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        switch (fmt[i]) {
        case '<':
            big = 0;
            break;
        case '>':
            big = 1;
            break;
        case 'x':
            *p++ = 0;
            break;
        case 'B':
            p = put_int(p, *fields++, 1, big);
            break;
        case 'H':
            p = put_int(p, *fields++, 2, big);
            break;
        case 'I':
            p = put_int(p, *fields++, 4, big);
            break;
        case 'Q':
            p = put_int(p, *fields++, 8, big);
            break;
        default:
            abort();
        }
    }
    return p;
}

static const uint8_t *unpack_1(const uint8_t *p, const char *fmt, uint64_t *fields)
{
    fmt = "<QIHxxQB";
    int big = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        switch (fmt[i]) {
        case '<':
            big = 0;
            break;
        case '>':
            big = 1;
            break;
        case 'x':
            p++;
            break;
        case 'B':
            p = get_int(p, fields++, 1, big);
            break;
        case 'H':
            p = get_int(p, fields++, 2, big);
            break;
        case 'I':
            p = get_int(p, fields++, 4, big);
            break;
        case 'Q':
            p = get_int(p, fields++, 8, big);
            break;
        default:
            abort();
        }
    }
    return p;
}

static const uint8_t *unpack_0(const uint8_t *p, const char *fmt, uint64_t *fields)
{
    fmt = ">BBHHHII";
    int big = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        switch (fmt[i]) {
        case '<':
            big = 0;
            break;
        case '>':
            big = 1;
            break;
        case 'x':
            p++;
            break;
        case 'B':
            p = get_int(p, fields++, 1, big);
            break;
        case 'H':
            p = get_int(p, fields++, 2, big);
            break;
        case 'I':
            p = get_int(p, fields++, 4, big);
            break;
        case 'Q':
            p = get_int(p, fields++, 8, big);
            break;
        default:
            abort();
        }
    }
    return p;
}

enum { MESSAGES = 256, FIELDS = 12 };
static uint64_t sent[MESSAGES][FIELDS], received[MESSAGES][FIELDS];
static uint8_t wire[MESSAGES * 64];

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0;
    for (int m = 0; m < MESSAGES; m++)
        for (int f = 0; f < FIELDS; f++)
            sent[m][f] = rng() * 0x100000001b3ULL;
    for (int r = 0; r < 9000; r++) {
        int count = MESSAGES - (int)(rng() % 4);
        sent[r % MESSAGES][r % FIELDS] = rng();
        uint8_t *out = wire;
        for (int m = 0; m < count; m++) {
            out = pack_0(out, ">BBHHHII", sent[m]);
            out = pack_1(out, "<QIHxxQB", sent[m] + 7);
        }
        const uint8_t *in = wire;
        for (int m = 0; m < count; m++) {
            in = unpack_0(in, ">BBHHHII", received[m]);
            in = unpack_1(in, "<QIHxxQB", received[m] + 7);
        }
        for (int f = 0; f < FIELDS; f++)
            sum = sum * 31 + received[r % count][f] + wire[(r + f) % 1000];
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
