/* GCC's own cache holds whole files, and indexes only 100 lines of each.  We keep just where each
 * line begins. */
#include "base/source_lines.h"

using open_file = std::unique_ptr<FILE, int (*)(FILE *)>;

std::string source_line(const expanded_location &place)
{
    /* Line N lies between entries N - 1 and N. */
    static std::map<std::string, std::vector<uint32_t>> bounds_by_file;
    static std::string path; /* of the one that is open */
    static open_file file(nullptr, fclose);
    if (!place.file || place.line <= 0)
        return "";
    if (path != place.file)
        file.reset(fopen((path = place.file).c_str(), "re"));
    if (!file)
        return "";
    std::vector<uint32_t> &bounds = bounds_by_file[path];
    if (bounds.empty()) {
        char *line = nullptr;
        size_t room = 0;
        bounds.push_back(0);
        for (ssize_t length; (length = getline(&line, &room, file.get())) > 0;)
            bounds.push_back(bounds.back() + length);
        free(line);
    }
    size_t number = place.line;
    if (number >= bounds.size())
        return "";
    std::string text(bounds[number] - bounds[number - 1], '\0');
    ssize_t length = pread(fileno(file.get()), text.data(), text.size(), bounds[number - 1]);
    return length > 0 ? text.substr(0, text.find_last_not_of("\r\n", length - 1) + 1) : "";
}
