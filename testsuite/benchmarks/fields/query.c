/* Databases: scans packed rows with a query plan.  The plan is a constant table of predicates that
   refer to a constant schema. */
#include "../../workload.h"

enum type { BYTE, SHORT, INTEGER, LONG };
enum relation { EQUAL, DIFFERENT, BELOW, AT_LEAST, MULTIPLE_OF };

struct column {
    const char *name;
    enum type type;
    size_t offset;
};

struct table {
    const struct column *columns;
    size_t row_size;
};

struct predicate {
    int column;
    enum relation relation;
    int64_t operand;
};

struct query {
    const struct table *table;
    const struct predicate *where;
    size_t predicates;
    int group_by, groups, summed;
};

static int64_t field(const struct table *table, const uint8_t *row, int index)
{
    const struct column *column = &table->columns[index];
    int16_t half;
    int32_t word;
    int64_t wide;
    switch (column->type) {
    case BYTE:
        return row[column->offset];
    case SHORT:
        memcpy(&half, row + column->offset, sizeof half);
        return half;
    case INTEGER:
        memcpy(&word, row + column->offset, sizeof word);
        return word;
    default:
        memcpy(&wide, row + column->offset, sizeof wide);
        return wide;
    }
}

static int holds(const struct predicate *p, int64_t value)
{
    switch (p->relation) {
    case EQUAL:
        return value == p->operand;
    case DIFFERENT:
        return value != p->operand;
    case BELOW:
        return value < p->operand;
    case AT_LEAST:
        return value >= p->operand;
    default:
        return value % p->operand == 0;
    }
}

static void execute(const struct query *q, const uint8_t *rows, size_t count, uint64_t *sums)
{
    for (; count--; rows += q->table->row_size) {
        size_t passed = 0;
        while (passed < q->predicates &&
               holds(&q->where[passed], field(q->table, rows, q->where[passed].column)))
            passed++;
        if (passed == q->predicates) {
            uint64_t group = (uint64_t)field(q->table, rows, q->group_by) % (uint64_t)q->groups;
            sums[group] += (uint64_t)field(q->table, rows, q->summed);
        }
    }
}

enum { STATUS, REGION, DAY, CUSTOMER, PRICE };

static const struct column order_columns[] = {
    {"status", BYTE, 0},      {"region", BYTE, 1}, {"day", SHORT, 2},
    {"customer", INTEGER, 4}, {"price", LONG, 8},
};
static const struct table orders = {order_columns, 16};

static const struct predicate shipped[] = {
    {STATUS, DIFFERENT, 7}, {DAY, AT_LEAST, -32000}, {DAY, BELOW, 32000}};
static const struct predicate audited[] = {{REGION, BELOW, 250}, {CUSTOMER, MULTIPLE_OF, 100}};
static const struct query revenue = {&orders, shipped, 3, REGION, 12, PRICE};
static const struct query audit = {&orders, audited, 2, DAY, 7, PRICE};

int main(int argc, char **argv)
{
    static uint8_t page[16 * 8192];
    uint64_t sums[12] = {0};
    seed_from(argc, argv);
    for (size_t i = 0; i < sizeof page; i++)
        page[i] = (uint8_t)next_random();
    for (int scan = 0; scan < 1300; scan++) {
        execute(&revenue, page, 8000 + next_random() % 192, sums);
        execute(&audit, page, 8000 + next_random() % 192, sums);
    }
    printf("%llx\n", (unsigned long long)checksum(0, sums, sizeof sums));
    return 0;
}
