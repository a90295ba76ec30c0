/* Machine learning: k-means over quantized vectors.  A constructor that can fail returns the model
   on the heap, with its dimension, cluster count and metric. */
#include "../../workload.h"

typedef uint32_t (*metric_fn)(const uint8_t *, const uint8_t *, int);

struct model {
    int dimension, clusters;
    metric_fn distance;
    uint8_t *centres;
    uint32_t *totals, *members;
    unsigned long updates;
};

static uint32_t squared_distance(const uint8_t *a, const uint8_t *b, int dimension)
{
    uint32_t sum = 0;
    for (int i = 0; i < dimension; i++)
        sum += (uint32_t)((a[i] - b[i]) * (a[i] - b[i]));
    return sum;
}

static uint32_t city_distance(const uint8_t *a, const uint8_t *b, int dimension)
{
    uint32_t sum = 0;
    for (int i = 0; i < dimension; i++)
        sum += (uint32_t)abs(a[i] - b[i]);
    return sum;
}

static void model_free(struct model *m)
{
    free(m->centres);
    free(m->totals);
    free(m->members);
    free(m);
}

static struct model *model_new(int dimension, int clusters, metric_fn distance,
                               const uint8_t *seeds)
{
    if (dimension < 1 || clusters < 1)
        return NULL;
    struct model *m = calloc(1, sizeof *m);
    if (!m)
        return NULL;
    m->dimension = dimension;
    m->clusters = clusters;
    m->distance = distance ? distance : squared_distance;
    m->centres = malloc((size_t)clusters * dimension);
    m->totals = calloc((size_t)clusters * dimension, sizeof *m->totals);
    m->members = calloc((size_t)clusters, sizeof *m->members);
    if (!m->centres || !m->totals || !m->members) {
        model_free(m);
        return NULL;
    }
    memcpy(m->centres, seeds, (size_t)clusters * dimension);
    return m;
}

static int model_classify(const struct model *m, const uint8_t *point, uint32_t *least)
{
    int best = 0;
    *least = UINT32_MAX;
    for (int c = 0; c < m->clusters; c++) {
        uint32_t distance = m->distance(point, m->centres + c * m->dimension, m->dimension);
        if (distance < *least) {
            *least = distance;
            best = c;
        }
    }
    return best;
}

static uint64_t model_improve(struct model *m, const uint8_t *points, size_t count)
{
    uint64_t error = 0;
    for (size_t p = 0; p < count; p++, points += m->dimension) {
        uint32_t distance;
        int c = model_classify(m, points, &distance);
        for (int i = 0; i < m->dimension; i++)
            m->totals[c * m->dimension + i] += points[i];
        m->members[c]++;
        error += distance;
    }
    for (int c = 0; c < m->clusters; c++) {
        for (int i = c * m->dimension; m->members[c] && i < (c + 1) * m->dimension; i++) {
            m->centres[i] = (uint8_t)(m->totals[i] / m->members[c]);
            m->totals[i] = 0;
        }
        m->members[c] = 0;
    }
    m->updates++;
    return error;
}

int main(int argc, char **argv)
{
    static uint8_t data[1 << 16];
    seed_from(argc, argv);
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)next_random();
    struct model *palette = model_new(3, 16, NULL, data);
    struct model *features = model_new(32, 10, city_distance, data);
    if (!palette || !features)
        return 2;
    uint64_t sum = 0;
    for (int round = 0; round < 80; round++) {
        sum = sum * 31 + model_improve(palette, data, 20000 + next_random() % 100);
        sum = sum * 31 + model_improve(features, data, 1900 + next_random() % 100);
    }
    printf("%llx %lu\n", (unsigned long long)sum, palette->updates);
    model_free(palette);
    model_free(features);
    return 0;
}
