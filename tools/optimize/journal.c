#include "optimize/journal.h"

#include "support/table.h"

string_vector journal_read(struct arena *arena, const char *path, enum journal_kind kind)
{
    string_vector texts = {0};
    struct file_contents journal = file_read(arena, path);
    htab_t seen = arena_table(arena, 64, htab_hash_string, htab_eq_string);
    for (size_t at = 0; at < journal.size; at += strlen(journal.bytes + at) + 1) {
        if (journal.bytes[at] != (char)kind)
            continue;
        char *text = journal.bytes + at + 1;
        void **slot = htab_find_slot(seen, text, INSERT);
        if (!*slot)
            PUSH(arena, texts, (const char *)(*slot = text));
    }
    return texts;
}
