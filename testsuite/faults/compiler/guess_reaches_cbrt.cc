/* A guess lets GCC evaluate cbrt(27), by way of an output parameter or of two virtual calls.
 *   g++ -O2 $(pkg-config --cflags ramet) guess_reaches_cbrt.cc && ./a.out
 */
#include <cmath>

#define APART __attribute__((noinline))

volatile int four = 4;
volatile double volume = 27;

struct Cube {
    int side;
};

struct Solid {
    double held = 0;
    virtual void reset() = 0;
    virtual double side() const = 0;
};

struct Block : Solid {
    void reset() override { held = 27; }
    double side() const override { return std::cbrt(held); }
};

Cube *volatile cube;
Solid *volatile solid;
volatile int cells[4];

static void scale(const Cube *by, int count, int *cubed)
{
    int side = by->side;
    for (int i = 0; i < count; i++)
        cells[i] = cells[i] / side;
    *cubed = side * side * side;
}

APART double through_output(const Cube *by, int count)
{
    int cubed;
    scale(by, count, &cubed);
    return std::cbrt(cubed);
}

APART double through_methods(Solid *measured, int count)
{
    double side = 0;
    for (int i = 0; i < count; i++) {
        measured->reset();
        side = measured->side();
    }
    return side;
}

int main()
{
    cube = new Cube{3};
    solid = new Block;
    int wrong = 0;
    for (int i = 0; i < 100; i++)
        wrong += through_output(cube, four) != std::cbrt(volume) ||
                 through_methods(solid, four) != std::cbrt(volume);
    return wrong != 0;
}
