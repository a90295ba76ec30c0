// Nearest neighbours, after nanoflann's vector_of_vectors_example. Usage: DIMENSION DIMENSION SEED
#include "../../workload.h"
#include <KDTreeVectorOfVectorsAdaptor.h>

using Points = std::vector<std::vector<double>>;

static void fill(std::vector<double> &point)
{
    for (double &coordinate : point)
        coordinate = next_random() / 2147483648.0;
}

static uint64_t search(size_t dim, size_t count, int queries, size_t k)
{
    Points points(count, std::vector<double>(dim));
    for (auto &point : points)
        fill(point);
    KDTreeVectorOfVectorsAdaptor<Points, double> tree(dim, points, 10);
    std::vector<double> query(dim), distances(k);
    std::vector<size_t> nearest(k);
    uint64_t sum = 0;
    for (int i = 0; i < queries; i++) {
        fill(query);
        tree.query(query.data(), k, nearest.data(), distances.data());
        for (size_t index : nearest)
            sum = sum * 31 + index;
    }
    return sum;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    seed_from(argc - 2, argv + 2);
    uint64_t sum = search(atoi(argv[1]), 20000, 80000, 4);
    sum += search(atoi(argv[2]), 10000, 6000, 1);
    printf("%llx\n", static_cast<unsigned long long>(sum));
}
