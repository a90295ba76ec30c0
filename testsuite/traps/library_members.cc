// The library changes a member of a private object, through a pointer that it keeps there.
#include <map>
#include <pthread.h>
#include <string>
#define APART __attribute__((noinline)) static
struct Labelled {
    int size;
    std::string text;
    std::map<int, int> counts;
    int users;
};
static volatile int zero;

APART int describe(const Labelled &l)
{
    return l.size + 10 * int(l.text.size()) + 100 * int(l.counts.size()) + 1000 * l.users;
}
APART void link_then_throw(Labelled **place, Labelled *l)
{
    *place = l;
    if (!zero)
        throw 1;
    *place = nullptr;
}
APART void resize(Labelled **place)
{
    (*place)->size = 3;
}
APART Labelled make(Labelled **place)
{
    Labelled made = {2, "", {}, 0};
    *place = &made;
    return made;
}
static void *change(void *argument)
{
    static_cast<Labelled *>(argument)->size = 4;
    return nullptr;
}

APART int share(const int &users)
{
    return 1200 / users;
}
APART size_t length(const std::string &text)
{
    return text.size();
}

int main()
{
    int users = 2;
    __atomic_fetch_add(&users, 1, __ATOMIC_RELAXED);
    std::string text;
    text.append(3, 'a');
    if (share(users) != 400 || length(text) != 3)
        return 7;

    Labelled l = {2, std::string(), {}, 0};
    l.text.append(3, 'a');
    l.counts[+zero] = 1;
    __atomic_fetch_add(&l.users, 1, __ATOMIC_RELAXED);
    if (describe(l) != 1132)
        return 1;
    l.text.erase(0, 1)[0] = 'b';
    std::string moved = std::move(l.text);
    if (moved != "ba")
        return 2;

    Labelled thrown = {2, std::string(), {}, 0}, *place = nullptr;
    try {
        link_then_throw(&place, &thrown);
    } catch (int) {
        resize(&place);
    }
    if (describe(thrown) != 3)
        return 3;

    // With the copy elided, the callee has kept the address of this very object.
    Labelled *built = nullptr, result = make(&built);
    if (built == &result) {
        resize(&built);
        if (describe(result) != 3)
            return 4;
    }

    Labelled sent = {2, std::string(), {}, 0};
    pthread_t thread;
    if (pthread_create(&thread, nullptr, change, &sent) || pthread_join(thread, nullptr))
        return 5;
    return describe(sent) != 4 ? 6 : 0;
}
