/* GCC keeps 16 files and indexes 100 lines of each, so reading lines out of order takes time in
 * proportion to the file.  We read each file once. */
#include "base/source_lines.h"

namespace
{

struct source_file {
    std::string text;
    std::vector<size_t> bounds = {0}; /* line N lies between entries N - 1 and N */
};

} // namespace

std::string source_line(const expanded_location &place)
{
    static std::map<std::string, source_file> files;
    if (!place.file || place.line <= 0)
        return "";
    auto [entry, is_new] = files.try_emplace(place.file);
    auto &[text, bounds] = entry->second;
    if (is_new)
        while (auto line = read_source_line(place.file, int(bounds.size())))
            bounds.push_back(text.append(line.get_buffer(), line.length()).size());
    size_t number = place.line;
    return number < bounds.size()
               ? text.substr(bounds[number - 1], bounds[number] - bounds[number - 1])
               : "";
}
