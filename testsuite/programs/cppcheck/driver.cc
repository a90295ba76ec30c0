// Checks a file of made-up functions, some of them faulty.
#include "../../workload.h"
#include "color.h"
#include "cppcheck.h"
#include "errorlogger.h"

#include <sstream>

struct Findings : ErrorLogger {
    uint64_t sum = 0;
    unsigned count = 0;

    void reportOut(const std::string &, Color) override {}
    void reportErr(const ErrorMessage &message) override
    {
        std::string text = message.toString(false);
        sum += checksum(0, text.data(), text.size());
        count++;
    }
};

static std::string random_source(int functions)
{
    std::ostringstream out;
    out << "struct item { int key; struct item *next; };\n";
    for (int i = 0; i < functions; i++) {
        out << "int f" << i << "(struct item *list, int limit) {\n";
        out << "  int table[" << 8 + next_random() % 8 << "], total = 0, last;\n";
        out << "  for (int i = 0; i < " << 4 + next_random() % 8
            << "; i++) table[i] = i * limit;\n";
        out << "  for (; list; list = list->next) if (list->key > limit) last = list->key;\n";
        out << "  if (limit == " << next_random() % 3 << ") total = table[1] / limit;\n";
        if (i)
            out << "  total += f" << next_random() % i << "(list, total + 1);\n";
        out << "  return total + last;\n}\n";
    }
    return out.str();
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    Findings findings;
    CppCheck checker(findings, true, nullptr);
    checker.settings().addEnabled("style");
    checker.settings().addEnabled("warning");
    checker.check("made-up.c", random_source(60));
    printf("%llx %u\n", static_cast<unsigned long long>(findings.sum), findings.count);
}
