/* The general Reed-Solomon codec over a noisy link, as DVB's (204,188) code and as CCSDS's
 * (255,223). */
#include "../../workload.h"
#include "fec.h"

enum { PAYLOAD = 1 << 16, BLOCKS = 5000 };

static uint64_t transmit(uint64_t sum, void *rs, int length, int parity,
                         const unsigned char *payload)
{
    unsigned char block[255];
    int data = length - parity;
    for (int b = 0; b < BLOCKS; b++) {
        const unsigned char *sent = payload + next_random() % (PAYLOAD - 255);
        memcpy(block, sent, (size_t)data);
        encode_rs_char(rs, block, block + data);
        int errors = next_random() % 2 ? 0 : 1 + (int)(next_random() % (unsigned)(parity / 2));
        for (int e = 0; e < errors; e++)
            block[next_random() % (unsigned)length] ^= (unsigned char)(1 + next_random() % 255);
        int corrected = decode_rs_char(rs, block, NULL, 0);
        if (corrected < 0 || memcmp(block, sent, (size_t)data) != 0)
            exit(1);
        sum = checksum(sum + (uint64_t)corrected, block, (size_t)length);
    }
    return sum;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    unsigned char *payload = malloc(PAYLOAD);
    for (int i = 0; i < PAYLOAD; i++)
        payload[i] = (unsigned char)next_random();
    void *dvb = init_rs_char(8, 0x11d, 0, 1, 16, 51);
    void *ccsds = init_rs_char(8, 0x187, 112, 11, 32, 0);
    if (!dvb || !ccsds)
        return 1;
    uint64_t sum = transmit(0, dvb, 204, 16, payload);
    sum = transmit(sum, ccsds, 255, 32, payload);
    free_rs_char(dvb);
    free_rs_char(ccsds);
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
