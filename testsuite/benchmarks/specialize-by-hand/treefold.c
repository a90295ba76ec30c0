/* Recursive tree fold with a callback and a context pointer; the contexts mix
   constant settings with mutable results. */
#include <stdint.h>
#include <stdio.h>

struct node;
static uint64_t add_to_histogram_minutes(uint64_t, const struct node *, void *);
struct node;
static uint64_t add_to_histogram_hours(uint64_t, const struct node *, void *);
struct node;
static uint64_t count_in_range(uint64_t, const struct node *, void *);
struct node;
static uint64_t add_value(uint64_t, const struct node *, void *);
static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

struct node {
    struct node *left, *right;
    uint32_t key, value;
};
typedef uint64_t (*fold_fn)(uint64_t acc, const struct node *, void *ctx);

static uint64_t tree_fold_add_value(const struct node *n, uint64_t acc, fold_fn fn, void *ctx)
{
    fn = add_value;
    if (!n)
        return acc;
    acc = tree_fold_add_value(n->left, acc, fn, ctx);
    acc = fn(acc, n, ctx);
    return tree_fold_add_value(n->right, acc, fn, ctx);
}

static uint64_t tree_fold_count_in_range(const struct node *n, uint64_t acc, fold_fn fn, void *ctx)
{
    fn = count_in_range;
    if (!n)
        return acc;
    acc = tree_fold_count_in_range(n->left, acc, fn, ctx);
    acc = fn(acc, n, ctx);
    return tree_fold_count_in_range(n->right, acc, fn, ctx);
}

static uint64_t tree_fold_hours(const struct node *n, uint64_t acc, fold_fn fn, void *ctx)
{
    fn = add_to_histogram_hours;
    if (!n)
        return acc;
    acc = tree_fold_hours(n->left, acc, fn, ctx);
    acc = fn(acc, n, ctx);
    return tree_fold_hours(n->right, acc, fn, ctx);
}

static uint64_t tree_fold_minutes(const struct node *n, uint64_t acc, fold_fn fn, void *ctx)
{
    fn = add_to_histogram_minutes;
    if (!n)
        return acc;
    acc = tree_fold_minutes(n->left, acc, fn, ctx);
    acc = fn(acc, n, ctx);
    return tree_fold_minutes(n->right, acc, fn, ctx);
}

static struct node *tree_build(struct node *pool, int lo, int hi)
{
    if (lo >= hi)
        return NULL;
    int mid = lo + (hi - lo) / 2;
    pool[mid].key = (uint32_t)mid;
    pool[mid].value = rng();
    pool[mid].left = tree_build(pool, lo, mid);
    pool[mid].right = tree_build(pool, mid + 1, hi);
    return &pool[mid];
}

struct histogram {
    uint32_t bucket_width, buckets, counts[64];
};
struct range {
    uint32_t low, high;
};

static uint64_t add_to_histogram_hours(uint64_t acc, const struct node *n, void *ctx)
{
    struct histogram *h = ctx;
    h->counts[n->value / 3600u % 24u]++;
    return acc + 1;
}

static uint64_t add_to_histogram_minutes(uint64_t acc, const struct node *n, void *ctx)
{
    struct histogram *h = ctx;
    h->counts[n->value / 60u % 60u]++;
    return acc + 1;
}

static uint64_t count_in_range(uint64_t acc, const struct node *n, void *ctx)
{
    const struct range *r = ctx;
    return acc + (n->value - 1000000u < 2000000000u - 1000000u);
}

static uint64_t add_value(uint64_t acc, const struct node *n, void *ctx)
{
    (void)ctx;
    return acc + (n->value ^ n->key);
}

enum { N = 4000 };
static struct node pool[N];

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    const struct node *root = tree_build(pool, 0, N - (int)(rng() % 16));
    uint64_t sum = 0;
    for (int r = 0; r < 3600; r++) {
        struct histogram minutes = {60, 60, {0}}, hours = {3600, 24, {0}};
        struct range window = {1000000, 2000000000};
        uint32_t changed = rng() % N;
        pool[changed].value = rng();
        sum += tree_fold_minutes(root, 0, add_to_histogram_minutes, &minutes);
        sum += tree_fold_hours(root, 0, add_to_histogram_hours, &hours);
        sum += tree_fold_count_in_range(root, 0, count_in_range, &window);
        sum += tree_fold_add_value(root, 0, add_value, NULL);
        sum = sum * 31 + minutes.counts[r % 60] + hours.counts[r % 24];
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
