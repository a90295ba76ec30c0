/* Which executable or library defines what.  SPDX-License-Identifier: MIT
 *
 * This reads the loaded modules itself.  dlsym cannot see a library that dlopen kept local, and it
 * allocates and takes the loader's lock, which a failing `new` must not. */
#include "placement.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

struct search {
    const char *name;
    const void *address;
    struct dl_phdr_info module; /* where it was found; has no name otherwise */
};

static int match_address(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    uintptr_t offset = (uintptr_t)search->address - module->dlpi_addr;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        if (part->p_type == PT_LOAD && offset - part->p_vaddr < part->p_memsz)
            search->module = *module;
    }
    return search->module.dlpi_name != NULL;
}

static const void *dynamic_table(const struct dl_phdr_info *module, ElfW(Sxword) tag)
{
    uintptr_t base = module->dlpi_addr;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(base + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag) /* the loader relocates it only if it is writable */
                return (const void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
    }
    return NULL;
}

/* Looks the name up in the module's GNU hash table. */
static const void *definition_in(const struct dl_phdr_info *module, const char *name)
{
    const struct {
        uint32_t buckets, first_symbol, filter_words, filter_shift;
        ElfW(Addr) filter[];
    } *table = dynamic_table(module, DT_GNU_HASH);
    if (!table)
        return NULL;
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *chains = buckets + table->buckets;

    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    for (uint32_t i = buckets[hash % table->buckets]; i; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0)
            return (const void *)(module->dlpi_addr + symbols[i].st_value);
        if (chains[i - table->first_symbol] & 1)
            break;
    }
    return NULL;
}

static int match_name(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    const void *address = *module->dlpi_name ? definition_in(module, search->name) : NULL;
    if (address)
        *search = (struct search){search->name, address, *module};
    return address != NULL;
}

static int match_name_outside_mimalloc(struct dl_phdr_info *module, size_t size, void *data)
{
    return !definition_in(module, "mi_version") && match_name(module, size, data);
}

/* An executable that is not position independent has stubs that stand for the addresses. */
static bool is_stub(const void *address)
{
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx == SHN_UNDEF;
}

static struct dl_phdr_info find_module(struct ramet_function function)
{
    struct search search = {.name = function.name, .address = function.address};
    dl_iterate_phdr(match_address, &search);
    if (search.module.dlpi_name && !*search.module.dlpi_name && is_stub(function.address))
        dl_iterate_phdr(match_name, &search);
    return search.module;
}

/* The file that defines the function, which is "" for the executable; or null. */
const char *ramet_home_of(struct ramet_function function)
{
    return find_module(function).dlpi_name;
}

/* A process may have two mimallocs, or one inside the executable. */
bool ramet_is_mimallocs(struct ramet_function function)
{
    if (!mi_version)
        return false;
    struct dl_phdr_info module = find_module(function);
    return definition_in(&module, "mi_version") ||
           module.dlpi_name == ramet_home_of((struct ramet_function){mi_version, "mi_version"});
}

bool ramet_is_from(struct ramet_function function, const char *library)
{
    const char *home = ramet_home_of(function);
    return home && strstr(home, library);
}

/* The definition that the executable's hides, or null.  A dlsym that failed would allocate. */
void *ramet_find_next(const char *name)
{
    struct search search = {.name = name};
    return dl_iterate_phdr(match_name, &search) ? dlsym(RTLD_NEXT, name) : NULL;
}

/* The first definition in any library but mimalloc, which has stand-ins for parts of libstdc++. */
void *ramet_find_anywhere(const char *name)
{
    struct search search = {.name = name};
    dl_iterate_phdr(match_name_outside_mimalloc, &search);
    return (void *)search.address;
}
