/* A callee gets to the place of its result by other ways, and may give it away before it throws. */
#include <new>
#define APART __attribute__((noinline)) static

struct Plain {
    int unused;
};

/* The volatile member keeps these from being copied, which GCC does not note. */
struct Linked {
    volatile Plain pin;
    int parts = 1, unused[8];
    Linked *self = this;
};

struct Failing;
static Failing *latest;

struct Failing {
    volatile Plain pin;
    int parts, unused[8];
    explicit Failing(int given) : parts(given) {}
    Failing(int given, bool fails) : parts(given)
    {
        if (fails) {
            latest = this;
            throw 1;
        }
    }
};

static int seen;

APART int share(const int *parts)
{
    return 1200 / *parts;
}

APART void finish(Linked *place)
{
    place->parts = 3;
    place->self->parts = 4;
    seen = share(&place->parts);
}

struct Finisher {
    Linked *place;
    ~Finisher() { finish(place); }
};

APART Linked make_linked(Linked *place)
{
    Finisher finisher{place};
    return {};
}

APART Failing make_failing(bool fails)
{
    return Failing(1, fails);
}

APART void reset(Failing *object)
{
    object->parts = 3;
}

APART void write_latest()
{
    std::launder(latest)->parts = 4;
}

int main(int argc, char **)
{
    Linked linked = make_linked(&linked);
    int wrong = seen != 300 || linked.parts != 4;
    for (int i = 0; i < 100 * argc; i++) {
        Failing object(2);
        try {
            new (&object) Failing(make_failing(argc > 0));
        } catch (int) {
            new (&object) Failing(5);
        }
        reset(&object);
        write_latest();
        wrong |= (share(&object.parts) != 300) << 1;
    }
    return wrong;
}
