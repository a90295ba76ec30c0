// Games: cellular automata on a torus.  The constructor parses the rule and fixes the size and the
// neighbourhood; the cells are in std::vector members.
#include "../../workload.h"

#include <stdexcept>
#include <vector>

namespace
{

enum class Neighbourhood { square, diamond };

class World
{
public:
    World(int width, int height, const char *births, const char *survivals,
          Neighbourhood shape = Neighbourhood::square, int radius = 1)
        : width_(width), height_(height), radius_(radius), shape_(shape), births_(parse(births)),
          survivals_(parse(survivals)), cells_(width * height), next_(width * height)
    {
        if (2 * radius >= width || 2 * radius >= height)
            throw std::invalid_argument("the world is smaller than a neighbourhood");
    }

    void sprinkle(int count)
    {
        while (count--)
            cells_[next_random() % cells_.size()] = 1;
    }

    unsigned step()
    {
        unsigned population = 0;
        for (int y = 0; y < height_; y++)
            for (int x = 0; x < width_; x++) {
                unsigned rule = at(x, y) ? survivals_ : births_;
                population += next_[y * width_ + x] = rule >> neighbours(x, y) & 1;
            }
        cells_.swap(next_);
        generation_++;
        return population;
    }

    long generation() const { return generation_; }

private:
    static unsigned parse(const char *digits)
    {
        unsigned set = 0;
        for (; *digits; digits++)
            set |= 1u << (*digits - '0');
        return set;
    }

    int at(int x, int y) const
    {
        return cells_[(y + height_) % height_ * width_ + (x + width_) % width_];
    }

    int neighbours(int x, int y) const
    {
        int count = -at(x, y);
        for (int dy = -radius_; dy <= radius_; dy++)
            for (int dx = -radius_; dx <= radius_; dx++)
                if (shape_ == Neighbourhood::square || abs(dx) + abs(dy) <= radius_)
                    count += at(x + dx, y + dy);
        return count;
    }

    int width_, height_, radius_;
    Neighbourhood shape_;
    unsigned births_, survivals_;
    std::vector<uint8_t> cells_, next_;
    long generation_ = 0;
};

uint64_t evolve(World &world, int generations)
{
    uint64_t history = 0;
    world.sprinkle(1500);
    while (generations--)
        history = history * 31 + world.step();
    return history;
}

} // namespace

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    World life(96, 64, "3", "23"), caves(80, 50, "456", "3456", Neighbourhood::diamond, 2);
    uint64_t sum = 0;
    for (int round = 0; round < 30; round++) {
        sum += evolve(life, 18 + next_random() % 4);
        sum += evolve(caves, 8 + next_random() % 4);
    }
    printf("%llx %ld\n", static_cast<unsigned long long>(sum), life.generation());
}
