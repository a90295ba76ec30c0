/* Encodes and decodes a sensor's reports.  The declarations are in the form that nanopb's generator
 * gives them, which spares installing it. */
#include "../../workload.h"
#include "pb_decode.h"
#include "pb_encode.h"

typedef struct {
    int32_t latitude, longitude;
    bool has_height;
    float height;
} Place;

typedef struct {
    uint32_t channel;
    int64_t value;
    bool is_valid;
} Reading;

typedef struct {
    uint64_t time;
    char device[16];
    bool has_place;
    Place place;
    pb_size_t readings_count;
    Reading readings[6];
    pb_size_t errors_count;
    uint32_t errors[4];
    double voltage;
} Report;

#define Place_FIELDLIST(X, a)                                                                      \
    X(a, STATIC, SINGULAR, SINT32, latitude, 1)                                                    \
    X(a, STATIC, SINGULAR, SINT32, longitude, 2)                                                   \
    X(a, STATIC, OPTIONAL, FLOAT, height, 3)
#define Place_CALLBACK NULL
#define Place_DEFAULT NULL

#define Reading_FIELDLIST(X, a)                                                                    \
    X(a, STATIC, SINGULAR, UINT32, channel, 1)                                                     \
    X(a, STATIC, SINGULAR, INT64, value, 2)                                                        \
    X(a, STATIC, SINGULAR, BOOL, is_valid, 3)
#define Reading_CALLBACK NULL
#define Reading_DEFAULT NULL

#define Report_FIELDLIST(X, a)                                                                     \
    X(a, STATIC, SINGULAR, FIXED64, time, 1)                                                       \
    X(a, STATIC, SINGULAR, STRING, device, 2)                                                      \
    X(a, STATIC, OPTIONAL, MESSAGE, place, 3)                                                      \
    X(a, STATIC, REPEATED, MESSAGE, readings, 4)                                                   \
    X(a, STATIC, REPEATED, UINT32, errors, 5)                                                      \
    X(a, STATIC, SINGULAR, DOUBLE, voltage, 6)
#define Report_CALLBACK NULL
#define Report_DEFAULT NULL
#define Report_place_MSGTYPE Place
#define Report_readings_MSGTYPE Reading

PB_BIND(Place, Place, AUTO)
PB_BIND(Reading, Reading, AUTO)
PB_BIND(Report, Report, AUTO)

static Report random_report(void)
{
    Report report = {.time = next_random(), .device = "station", .voltage = next_random() % 50};
    report.has_place = next_random() % 4;
    report.place = (Place){(int32_t)(next_random() % 180) - 90, (int32_t)(next_random() % 360),
                           next_random() % 2, (float)(next_random() % 3000)};
    report.readings_count = (pb_size_t)(1 + next_random() % 6);
    for (pb_size_t i = 0; i < report.readings_count; i++)
        report.readings[i] = (Reading){i, next_random() >> next_random() % 31, next_random() % 8};
    report.errors_count = (pb_size_t)(next_random() % 3);
    for (pb_size_t i = 0; i < report.errors_count; i++)
        report.errors[i] = next_random() % 500;
    return report;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    uint64_t sum = 0;
    for (int i = 0; i < 120000; i++) {
        Report sent = random_report(), received;
        pb_byte_t buffer[256];
        pb_ostream_t out = pb_ostream_from_buffer(buffer, sizeof buffer);
        if (!pb_encode(&out, &Report_msg, &sent))
            return 1;
        pb_istream_t in = pb_istream_from_buffer(buffer, out.bytes_written);
        if (!pb_decode(&in, &Report_msg, &received))
            return 1;
        sum = checksum(sum, buffer, out.bytes_written) + received.time +
              (uint64_t)received.readings[received.readings_count - 1].value;
    }
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
