// GCC takes the address of a hash table's own bucket for that of a member which later lies there.
#include <new>
#include <unordered_map>
#define APART __attribute__((noinline)) static
using Table = std::unordered_map<int, int>;
struct Tail {
    int sizes[16];
};
struct Successor {
    char head[sizeof(Table) - sizeof(void *)];
    Tail tail;
};
union Storage {
    Table table;
    Successor successor;
    Storage() {}
    ~Storage() {}
};

APART void fill(Tail *tail)
{
    for (int &size : tail->sizes)
        size = 3;
}
APART bool is_empty(const Table &table)
{
    return table.empty();
}
APART bool replace(void *storage)
{
    bool was_empty = is_empty(*new (storage) Table);
    auto *successor = new (storage) Successor;
    successor->tail.sizes[10] = 2;
    fill(&successor->tail);
    return was_empty;
}

int main()
{
    Storage storage;
    return !replace(&storage) || storage.successor.tail.sizes[10] != 3;
}
