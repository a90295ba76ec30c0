/* Telecommunications: encodes and decodes convolutional codes.  The code is described by a struct,
   returned by value, with its generator polynomials in an inline array. */
#include "../../workload.h"

enum { MAX_STATES = 64, MAX_BITS = 512, MAX_RATE = 3 };

struct code {
    int memory, rate;
    unsigned generators[MAX_RATE];
};

static struct code make_code(int constraint_length, unsigned first, unsigned second, unsigned third)
{
    struct code c = {constraint_length - 1, third ? 3 : 2, {first, second, third}};
    return c;
}

static int coded_bit(const struct code *c, unsigned shifter, int which)
{
    return __builtin_parity(shifter & c->generators[which]);
}

static void transmit(const struct code *c, const uint8_t *bits, int count, uint8_t *symbols)
{
    unsigned shifter = 0;
    for (int i = 0; i < count; i++) {
        shifter = shifter << 1 | bits[i];
        for (int k = 0; k < c->rate; k++)
            *symbols++ = (uint8_t)(coded_bit(c, shifter, k) * 96 + next_random() % 160);
    }
}

static unsigned branch_cost(const struct code *c, unsigned shifter, const uint8_t *symbols)
{
    unsigned cost = 0;
    for (int k = 0; k < c->rate; k++)
        cost += symbols[k] ^ (255u * (unsigned)coded_bit(c, shifter, k));
    return cost;
}

static void decode(const struct code *c, const uint8_t *symbols, int count, uint8_t *bits)
{
    uint64_t decisions[MAX_BITS];
    unsigned costs[2][MAX_STATES], states = 1u << c->memory;
    for (unsigned s = 0; s < states; s++)
        costs[0][s] = s ? 1u << 20 : 0;
    for (int i = 0; i < count; i++, symbols += c->rate) {
        const unsigned *before = costs[i & 1];
        unsigned *after = costs[~i & 1];
        decisions[i] = 0;
        for (unsigned s = 0; s < states; s++) {
            unsigned low = before[s >> 1] + branch_cost(c, s, symbols);
            unsigned high = before[(s | states) >> 1] + branch_cost(c, s | states, symbols);
            after[s] = high < low ? high : low;
            decisions[i] |= (uint64_t)(high < low) << s;
        }
    }
    for (unsigned s = 0; count--; s = (s | (unsigned)(decisions[count] >> s & 1) << c->memory) >> 1)
        bits[count] = s & 1;
}

static unsigned errors_in_frame(const struct code *c, int count)
{
    uint8_t sent[MAX_BITS], received[MAX_BITS], symbols[MAX_BITS * MAX_RATE];
    unsigned errors = 0;
    for (int i = 0; i < count; i++)
        sent[i] = i + c->memory < count && next_random() >> 30;
    transmit(c, sent, count, symbols);
    decode(c, symbols, count, received);
    for (int i = 0; i < count; i++)
        errors += sent[i] != received[i];
    return errors;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    struct code gsm = make_code(5, 023, 033, 0), lte = make_code(7, 0133, 0171, 0165);
    unsigned speech = 0, control = 0;
    for (int frame = 0; frame < 900; frame++) {
        speech += errors_in_frame(&gsm, 400 + (int)(next_random() % 100));
        control += errors_in_frame(&lte, 150 + (int)(next_random() % 50));
    }
    printf("%u %u\n", speech, control);
    return 0;
}
