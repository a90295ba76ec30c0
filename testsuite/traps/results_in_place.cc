/* A class that cannot be copied is returned in its final place, so its own address stays good. */
#include <atomic>
#define APART __attribute__((noinline))

struct Counted {
    std::atomic<int> users{0};
    int local[4] = {3, 3, 3, 3};
    int *data = local;
};

struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable &) = delete;
};

struct Registered;
static Registered *latest;

struct Registered : Uncopyable {
    int local[8] = {3, 3, 3, 3};
    Registered() { latest = this; }
};

class Private
{
    Private(const Private &) = default;

public:
    Private() {}
};

struct Guarded {
    Private guard;
    int local[4] = {3, 3, 3, 3};
    int *data = local;
};

template <class Type> APART Type make()
{
    return Type();
}

APART static int share(const int *parts)
{
    return 1200 / *parts;
}

template <class Type> APART void write_through(Type &object)
{
    object.data[1] = 4;
}

APART static void write_latest()
{
    latest->local[1] = 4;
}

APART static void reset(Registered &registered)
{
    registered.local[1] = 3;
}

struct Setting : Uncopyable {
    int parts, unused[8];
    explicit Setting(int given) : parts(given) {}
    explicit Setting(int *&notice) : parts(3) { notice = &parts; }
};

struct Amendment {
    Setting *setting;
    ~Amendment() { setting->parts = 4; }
};

APART static Setting make_and_amend(Setting *place)
{
    Amendment amendment{place};
    return Setting(3);
}

APART static Setting make_and_tell(int *&notice, int depth)
{
    return depth ? make_and_tell(notice, depth - 1) : Setting(notice);
}

APART static void write_told(int *&notice)
{
    *notice = 4;
}

int main(int argc, char **)
{
    Counted counted = make<Counted>();
    write_through(counted);
    int wrong = share(&counted.local[1]) != 300;

    Guarded guarded = make<Guarded>();
    write_through(guarded);
    wrong |= (share(&guarded.local[1]) != 300) << 2;

    Registered *registered = new Registered(make<Registered>());
    reset(*registered);
    write_latest();
    wrong |= (share(&registered->local[1]) != 300) << 1;
    delete registered;

    Setting amended = make_and_amend(&amended);
    wrong |= (share(&amended.parts) != 300) << 3;

    int *notice;
    Setting told = make_and_tell(notice, argc);
    told.parts = 3;
    write_told(notice);
    wrong |= (share(&told.parts) != 300) << 4;
    return wrong;
}
