/* A pointer in tail padding outlives a va_arg into the base, and a member's start and end.
 * GCC's own summaries would drop its store in some versions, so they are off.
 *
 *   g++ -O2 -fno-ipa-modref writes_over_tail_padding.cc $(pkg-config --cflags ramet)
 *   ./a.out
 */
#include <cstdarg>
#include <cstdio>
#include <new>
#define APART __attribute__((noinline))

struct Holder {
    int *cell;
    explicit Holder(int *given) : cell(given) {}
};

struct Dynamic {
    virtual void nothing() {}
};

struct alignas(32) Listed {
    int number;
    Listed() = default;
    explicit Listed(int given) : number(given) {}
};

struct Reader : Dynamic, Listed, virtual Holder {
    APART Reader(int *given, va_list list) : Holder(given), Listed(va_arg(list, Listed)) {}
};

struct Shared {
    int count = 1;
};

struct alignas(64) Member : virtual Shared {
    int number;
    APART explicit Member(int given) : number(given) {}
};

struct Owner : virtual Holder {
    [[no_unique_address]] Member member;
    APART Owner(int *given, int number) : Holder(given), member(number) {}
};

APART static void add(Holder *holder, int number)
{
    *holder->cell += number;
}

APART static long share(const int *parts)
{
    long total = 0;
    for (int i = 0; i < 200; i++)
        total += i * 977 / *parts;
    return total;
}

APART static long read(int count, ...)
{
    int parts = 2;
    va_list list;
    va_start(list, count);
    Reader reader(&parts, list);
    va_end(list);
    add(&reader, reader.number);
    return share(&parts);
}

APART static long own(int number)
{
    int parts = 2;
    Owner owner(&parts, number);
    add(&owner, owner.member.number);
    return share(&parts);
}

union Either {
    alignas(16) int whole;
    float part;
    Either() : whole(0) {}
};

struct Neighbours {
    [[no_unique_address]] Either either;
    int *cell;
};

APART static void renew(Either *either)
{
    printf("%d", either->whole);
    either->~Either();
    new (either) Either;
}

APART static void set(Neighbours *neighbours)
{
    *neighbours->cell = 3;
}

APART static long renew_beside()
{
    int parts = 2;
    Neighbours neighbours;
    neighbours.cell = &parts;
    renew(&neighbours.either);
    set(&neighbours);
    return share(&parts);
}

int main(int argc, char **)
{
    int wrong = 0;
    for (int i = 0; i < 100; i++)
        wrong |= (read(1, Listed(argc)) != 6480700) | (own(argc) != 6480700) << 1;
    return wrong | (renew_beside() != 6480700) << 2;
}
