/* Aggregates telemetry records into time buckets.  The record layout, the bucket width and the
   reducer are global options, set from a command line.  Usage: histogram [seed [other-options]] */
#include "../../workload.h"

enum { RECORDS = 4096, MAX_FIELDS = 8, MAX_BUCKETS = 256 };

static struct {
    unsigned fields, field_bytes, interval, buckets;
    uint32_t (*reduce)(uint32_t, uint32_t);
} options;

static uint32_t reduce_sum(uint32_t a, uint32_t b)
{
    return a + b;
}

static uint32_t reduce_max(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static void parse_options(const char *const *words)
{
    for (; *words; words += 2) {
        unsigned number = (unsigned)strtoul(words[1], NULL, 10);
        if (!strcmp(*words, "--fields") && number <= MAX_FIELDS)
            options.fields = number;
        else if (!strcmp(*words, "--field-bytes") && number <= 4)
            options.field_bytes = number;
        else if (!strcmp(*words, "--interval") && number)
            options.interval = number;
        else if (!strcmp(*words, "--buckets") && number && number <= MAX_BUCKETS)
            options.buckets = number;
        else if (!strcmp(*words, "--reduce"))
            options.reduce = strcmp(words[1], "max") ? reduce_sum : reduce_max;
        else
            exit(2);
    }
}

static uint32_t read_big_endian(const uint8_t **cursor, unsigned bytes)
{
    uint32_t value = 0;
    while (bytes--)
        value = value << 8 | *(*cursor)++;
    return value;
}

static void aggregate(uint32_t *table, const uint8_t *records, size_t count)
{
    while (count--) {
        uint32_t time = read_big_endian(&records, 4);
        uint32_t *row = table + time / options.interval % options.buckets * options.fields;
        for (unsigned f = 0; f < options.fields; f++)
            row[f] = options.reduce(row[f], read_big_endian(&records, options.field_bytes));
    }
}

static const char *const command_lines[2][11] = {
    {"--fields", "5", "--field-bytes", "2", "--interval", "60", "--buckets", "240", "--reduce",
     "sum"},
    {"--fields", "4", "--field-bytes", "3", "--interval", "300", "--buckets", "96", "--reduce",
     "max"},
};

int main(int argc, char **argv)
{
    static uint8_t records[RECORDS * (4 + 4 * MAX_FIELDS)];
    static uint32_t table[MAX_BUCKETS * MAX_FIELDS];
    seed_from(argc, argv);
    parse_options(command_lines[argc > 2]);
    for (size_t i = 0; i < sizeof records; i++)
        records[i] = (uint8_t)next_random();
    for (int batch = 0; batch < 2800; batch++)
        aggregate(table, records + next_random() % 64, RECORDS - 64);
    printf("%llx\n", (unsigned long long)checksum(0, table, sizeof table));
    return 0;
}
