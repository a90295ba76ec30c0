/* A static is built in place as a call's result, and only a pointer in it has its address. */
#define APART __attribute__((noinline)) static
static volatile int zero;

struct Pin {
    Pin *self = this;
    int value;
    explicit Pin(int given) : value(given) {}
    Pin(Pin &&) = default;
};

/* Its member rules out a copy, and its destructor a move. */
struct Holder {
    Pin pin;
    int unused[4];
    ~Holder() = default;
};

APART Holder make(int value)
{
    return {Pin(value), {}};
}

static Holder holder = make(1 + zero);

struct Job {
    void (*poke)();
    int divisor;
};

static void poke()
{
    holder.pin.self->value = 4;
}

APART void set(Job *job, void (*callback)(), int divisor)
{
    job->poke = callback;
    job->divisor = divisor;
}

APART int work(const Job *job, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++) {
        holder.pin.value = 3;
        job->poke();
        total += holder.pin.value + i / job->divisor;
    }
    return total;
}

int main(int argc, char **)
{
    Job job;
    set(&job, poke, 7);
    return work(&job, 1000 * argc) != 74929;
}
