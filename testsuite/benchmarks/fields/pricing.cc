// Finance: prices options on a binomial lattice.  The payoff and the exercise schedule are
// strategy objects behind abstract interfaces.
#include "../../workload.h"

#include <algorithm>
#include <cmath>
#include <vector>

class Payoff
{
public:
    virtual ~Payoff() = default;
    virtual double operator()(double spot) const = 0;
};

class Vanilla : public Payoff
{
public:
    enum Side { put = -1, call = 1 };
    Vanilla(Side side, double strike) : side_(side), strike_(strike) {}
    double operator()(double spot) const override
    {
        return std::max(side_ * (spot - strike_), 0.0);
    }

private:
    Side side_;
    double strike_;
};

class Spread : public Payoff
{
public:
    Spread(const Payoff &bought, const Payoff &sold) : bought_(bought), sold_(sold) {}
    double operator()(double spot) const override { return bought_(spot) - sold_(spot); }

private:
    const Payoff &bought_, &sold_;
};

class Exercise
{
public:
    virtual ~Exercise() = default;
    virtual bool allowed(int step) const = 0;
};

class American : public Exercise
{
public:
    bool allowed(int) const override { return true; }
};

class Bermudan : public Exercise
{
public:
    explicit Bermudan(int period) : period_(period) {}
    bool allowed(int step) const override { return step % period_ == 0; }

private:
    int period_;
};

class Lattice
{
public:
    Lattice(int steps, double rate) : steps_(steps), growth_(1 + rate / steps) {}

    double price(const Payoff &payoff, const Exercise &exercise, double spot,
                 double volatility) const
    {
        double up = 1 + volatility / std::sqrt(steps_), chance = (growth_ - 1 / up) / (up - 1 / up);
        std::vector<double> spots(steps_ + 1), values(steps_ + 1);
        for (int i = 0; i < steps_; i++)
            spot /= up;
        for (int i = 0; i <= steps_; i++, spot *= up * up)
            values[i] = payoff(spots[i] = spot);
        double if_up = chance / growth_, if_down = (1 - chance) / growth_;
        for (int step = steps_ - 1; step >= 0; step--)
            for (int i = 0; i <= step; i++) {
                spots[i] *= up;
                values[i] = if_up * values[i + 1] + if_down * values[i];
                if (exercise.allowed(step))
                    values[i] = std::max(values[i], payoff(spots[i]));
            }
        return values[0];
    }

private:
    int steps_;
    double growth_;
};

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    const Lattice lattice(240, 0.03);
    double book = 0;
    for (int trade = 0; trade < 550; trade++) {
        double spot = 90 + next_random() % 20, strike = 90 + next_random() % 20;
        double volatility = 0.1 + next_random() % 30 / 100.0;
        Vanilla put(Vanilla::put, strike), low(Vanilla::call, strike),
            high(Vanilla::call, strike + 10);
        book += lattice.price(put, American(), spot, volatility);
        book += lattice.price(put, Bermudan(20), spot, volatility);
        book += lattice.price(Spread(low, high), Bermudan(60), spot, volatility);
    }
    printf("%.4f\n", book);
}
