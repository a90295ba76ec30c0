// A number formatter has a name and an output buffer, both std::string, next to its settings.
#include <cstdio>
#include <string>
class Formatter
{
public:
    Formatter(const std::string &name, unsigned radix, unsigned digits, bool upper)
        : name_(name), radix_(radix), digits_(digits), upper_(upper)
    {
    }
    __attribute__((noinline)) void add(unsigned number)
    {
        char text[32];
        for (unsigned i = digits_; i-- > 0; number /= radix_) {
            unsigned digit = number % radix_;
            text[i] = digit < 10 ? '0' + digit : (upper_ ? 'A' : 'a') + digit - 10;
        }
        out_.append(text, digits_);
    }
    unsigned flush()
    {
        unsigned check = out_.size() + out_[out_.size() / 2] + out_.back();
        out_.clear();
        return check;
    }
    const std::string &name() const { return name_; }

private:
    std::string name_;
    unsigned radix_, digits_;
    bool upper_;
    std::string out_;
};
int main(int argc, char **argv)
{
    Formatter decimal(argc > 5 ? argv[5] : "decimal", 10, 9, false),
        hex("hexadecimal", 16, 8, true);
    unsigned sum = 0;
    for (unsigned line = argc; line < 40000; line++) {
        for (unsigned i = 0; i < 64; i++) {
            decimal.add(line * 7919 + i);
            hex.add(line * 104729 + i);
        }
        sum += decimal.flush() + hex.flush();
    }
    printf("%s %s %u\n", decimal.name().c_str(), hex.name().c_str(), sum);
}
