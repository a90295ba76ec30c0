#include "optimize/snapshot.h"

#include <ar.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>

static uint64_t loaded_bytes(FILE *file, const ElfW(Ehdr) * header)
{
    uint64_t bytes = 0;
    ElfW(Phdr) segment;
    fseek(file, (long)header->e_phoff, SEEK_SET);
    for (unsigned i = 0; i < header->e_phnum && fread(&segment, sizeof segment, 1, file); i++)
        if (segment.p_type == PT_LOAD)
            bytes += segment.p_filesz;
    return bytes;
}

static void classify(struct product *product)
{
    struct stat status;
    if (lstat(product->copy, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    FILE *file = fopen(product->copy, "re");
    if (!file)
        return;
    ElfW(Ehdr) header;
    if (fread(&header, sizeof header, 1, file)) {
        bool is_elf = !memcmp(header.e_ident, ELFMAG, SELFMAG);
        if (is_elf && (header.e_type == ET_EXEC || header.e_type == ET_DYN)) {
            product->kind = PRODUCT_MODULE;
            product->loaded_bytes = loaded_bytes(file, &header);
        } else if (is_elf || !memcmp(header.e_ident, "gpch", 4) ||
                   !memcmp(header.e_ident, ARMAG, SARMAG) ||
                   !memcmp(header.e_ident, "!<thin>\n", SARMAG)) {
            product->kind = PRODUCT_OBJECT;
        }
    }
    fclose(file);
}

bool snapshot_add(struct arena *arena, struct snapshot *snapshot, const char *path)
{
    struct product product = {
        .path = path,
        .copy = arena_format(arena, "%s/%u", snapshot->directory, snapshot->products.count)};
    if (!file_copy(path, product.copy, NULL))
        return false;
    classify(&product);
    PUSH(arena, snapshot->products, product);
    return true;
}

/* A file keeps the time of the one that it replaces, so that build tools see no reason to act. */
static bool put_back(const struct product *product)
{
    struct stat status;
    bool exists = lstat(product->path, &status) == 0;
    if (exists && product->kind == PRODUCT_OTHER)
        return true;
    return file_copy(product->copy, product->path, exists ? &status.st_mtim : NULL);
}

bool snapshot_swap_in(const struct snapshot *snapshot)
{
    EACH (product, snapshot->products)
        if (product->kind == PRODUCT_MODULE && !put_back(product))
            return false;
    return true;
}

bool snapshot_restore(const struct snapshot *snapshot)
{
    bool is_restored = true;
    EACH (product, snapshot->products)
        is_restored &= put_back(product);
    return is_restored;
}
