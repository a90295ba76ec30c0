#include "apply/record.h"

#include "base/assembly.h"
#include "base/source_lines.h"

#include "file-prefix-map.h"
#include "profile.h"

extern "C" {
#include "support/quote.h"
}

/* The section is not loaded at run time. */
static std::string as_section(const char *bytes, size_t size)
{
    std::string text = ".pushsection .ramet.record, \"\"";
    for (size_t i = 0; i < size; i++) {
        if (i % 64 == 0)
            text += i ? "\"\n.ascii \"" : "\n.ascii \"";
        unsigned char byte = bytes[i];
        if (ISPRINT(byte) && byte != '"' && byte != '\\')
            text += char(byte);
        else
            text += {'\\', char('0' + byte / 64), char('0' + byte / 8 % 8), char('0' + byte % 8)};
    }
    return text + "\"\n.popsection";
}

void add_record(const std::function<void(FILE *)> &write)
{
    if (!options.record)
        return;
    label record;
    write(label_begin(&record));
    fclose(record.text);
    add_assembly(as_section(record.buffer, record.size));
    free(record.buffer);
}

void record_plan(const plan &changes, const char *pass_name, const names &spelling,
                 const std::vector<cgraph_node *> &nodes,
                 const std::function<location_t(const remark &)> &locate)
{
    auto describe = [&](const remark &note) {
        const char *symbol = note.version == NO_ID ? "" : nodes[note.version]->asm_name();
        remark_place described = {
            symbol, "", "", 0, in_lto_p || flag_generate_lto, flag_profile_use || profile_info};
        expanded_location place = expand_location(locate(note));
        if (!place.file)
            return described;
        described.file = remap_debug_filename(place.file);
        described.line = place.line;
        described.source = arena_format(changes.arena, "%s", source_line(place).c_str());
        return described;
    };
    add_record([&](FILE *out) {
        record_write_plan(
            &changes, pass_name, &spelling,
            [](void *owner, const remark *note) {
                return (*static_cast<decltype(describe) *>(owner))(*note);
            },
            &describe, out);
    });
}
