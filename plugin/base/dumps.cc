#include "base/dumps.h"

static void write_file(const std::string &path, bool dot,
                       const std::function<void(FILE *, bool)> &print)
{
    FILE *out = fopen(path.c_str(), "w");
    if (out)
        print(out, dot);
    if (!out || fclose(out) != 0)
        error("ramet: cannot write the dump %qs: %m", path.c_str());
}

void write_dump(ramet_dump kind, const char *name, const std::function<void(FILE *, bool)> &print)
{
    if (!(options.dumps & kind))
        return;
    std::string path = std::string(dump_base_name) + ".ramet." + name;
    write_file(path, false, print);
    if (options.dumps & DUMP_DOT)
        write_file(path + ".dot", true, print);
}
