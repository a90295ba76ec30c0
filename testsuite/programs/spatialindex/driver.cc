// A 2-D R*-tree and a 3-D quadratic R-tree in memory, after the library's RTreeLoad and RTreeQuery.
#include "../../workload.h"
#include <spatialindex/SpatialIndex.h>

using namespace SpatialIndex;

struct Summing : IVisitor {
    uint64_t sum = 0;
    void visitNode(const INode &) override {}
    void visitData(const IData &data) override { sum = sum * 31 + data.getIdentifier(); }
    void visitData(std::vector<const IData *> &) override {}
};

static Region random_box(uint32_t dim, double side)
{
    double low[3], high[3];
    for (uint32_t d = 0; d < dim; d++) {
        low[d] = next_random() / 2147483648.0;
        high[d] = low[d] + side * (next_random() / 2147483648.0);
    }
    return Region(low, high, dim);
}

static uint64_t index_boxes(uint32_t dim, RTree::RTreeVariant variant, uint32_t capacity,
                            double fill, int count)
{
    IStorageManager *storage = StorageManager::createNewMemoryStorageManager();
    id_type root;
    ISpatialIndex *tree =
        RTree::createNewRTree(*storage, fill, capacity, capacity, dim, variant, root);
    for (int i = 0; i < count; i++)
        tree->insertData(0, nullptr, random_box(dim, 0.01), i);
    Summing visitor;
    for (int i = 0; i < count / 2; i++) {
        Region box = random_box(dim, 0.08);
        tree->intersectsWithQuery(box, visitor);
        tree->nearestNeighborQuery(10, Point(box.m_pLow, dim), visitor);
    }
    delete tree;
    delete storage;
    return visitor.sum;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    uint64_t sum = index_boxes(2, RTree::RV_RSTAR, 20, 0.7, 4500);
    sum += index_boxes(3, RTree::RV_QUADRATIC, 32, 0.4, 4500);
    printf("%llx\n", static_cast<unsigned long long>(sum));
}
