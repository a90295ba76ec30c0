// A count-min sketch keeps its state behind a unique_ptr, and its settings behind a shared_ptr.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>
struct Settings {
    unsigned rows, columns;
    Settings(unsigned r, unsigned c) : rows(r), columns(c) {}
};
class Sketch
{
    struct State {
        std::shared_ptr<const Settings> settings;
        std::vector<unsigned> counts;
    };
    std::unique_ptr<State> state;

public:
    explicit Sketch(std::shared_ptr<const Settings> settings) : state(std::make_unique<State>())
    {
        state->counts.resize(settings->rows * settings->columns);
        state->settings = std::move(settings);
    }
    __attribute__((noinline)) unsigned count(unsigned key)
    {
        const Settings &settings = *state->settings;
        unsigned least = ~0u;
        for (unsigned row = 0; row < settings.rows; row++) {
            key = key * 2654435761u + row;
            least =
                std::min(least, ++state->counts[row * settings.columns + key % settings.columns]);
        }
        return least;
    }
};
int main(int argc, char **)
{
    Sketch coarse(std::make_shared<Settings>(3, 256)), exact(std::make_shared<Settings>(5, 1024));
    unsigned sum = 0;
    for (unsigned key = argc; key < 8000000; key++)
        sum += coarse.count(key) + exact.count(key * 3);
    printf("%u\n", sum);
}
