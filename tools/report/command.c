/* `ramet report`: one HTML page for a build and its profile. */
#include "commands.h"
#include "profile/inputs.h"
#include "report/page.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define THIN_ARCHIVE_MARK "!<thin>\n"

static const char usage[] =
    "Usage: ramet report [-o FILE] [--text] INPUT...\n"
    "Writes one HTML page on clones, misses and heap contexts.  An INPUT is a profile, a "
    "directory\n"
    "of them, or a program, library or object file built with -fplugin-arg-ramet-record.\n\n"
    "  -o, --output=FILE   write FILE (default ramet-report.html); - is standard output\n"
    "  -t, --text          print the effect and the main findings, and no page without -o\n\n"
    "A bad input is named and left out.  The page is still written, and the status is 1.\n";

struct mapping {
    const char *bytes;
    size_t size;
};

static bool is_thin_archive(const char *bytes)
{
    return !memcmp(bytes, THIN_ARCHIVE_MARK, SARMAG);
}

/* Empty unless the file is compiled code or a record.  Records point into it, so it stays mapped.
 */
static struct mapping map_code(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < SARMAG)
        return (struct mapping){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (struct mapping){0};
    char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return (struct mapping){0};
    if (!memcmp(bytes, ELFMAG, SELFMAG) || !memcmp(bytes, ARMAG, SARMAG) ||
        is_thin_archive(bytes) || !memcmp(bytes, RECORD_MARK, SARMAG))
        return (struct mapping){bytes, status.st_size};
    munmap(bytes, status.st_size);
    return (struct mapping){0};
}

struct report report_create(const char *title)
{
    return (struct report){.title = title, .build = record_create()};
}

void report_destroy(struct report *report)
{
    if (report->profile)
        profile_destroy(report->profile);
    record_destroy(report->build);
}

void report_add_input(struct report *report, const char *path, unsigned *complaints)
{
    PUSH(report->build->arena, report->inputs, path);
    struct mapping code = map_code(path);
    if (!code.bytes) {
        add_profile(&report->profile, path, 1, complaints);
        return;
    }
    const char *fault = is_thin_archive(code.bytes)
                            ? "a thin archive holds no code; name its objects, or what links it"
                            : record_read(report->build, code.bytes, code.size);
    report->has_build |= !fault;
    if (fault)
        print_complaint(complaints, arena_format(report->build->arena, "%s: %s", path, fault));
}

static bool is_an_input(const struct report *report, const char *output)
{
    struct stat written, read;
    if (stat(output, &written) != 0)
        return false;
    EACH (path, report->inputs) {
        struct profile_inputs inputs = profile_find_inputs(report->build->arena, *path);
        EACH (file, inputs.files)
            if (stat(*file, &read) == 0 && read.st_dev == written.st_dev &&
                read.st_ino == written.st_ino)
                return true;
    }
    return false;
}

bool report_save(struct report *report, const char *output)
{
    if (report->profile)
        report->profile = profile_join(report->profile);
    if (!strcmp(output, "-")) {
        write_page(report, stdout);
        return true;
    }
    if (is_an_input(report, output)) {
        print_error("%s is an input; the page needs another name", output);
        return false;
    }
    FILE *out = fopen(output, "w");
    if (out) {
        write_page(report, out);
        bool is_written = !ferror(out);
        if (fclose(out) == 0 && is_written)
            return true;
    }
    print_error("cannot write %s: %s", output, strerror(errno));
    return false;
}

int command_report(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"text", no_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *output = NULL;
    bool wants_text = false;
    int option;
    while ((option = getopt_long(argc, argv, "o:th", options, NULL)) == 'o' || option == 't') {
        output = option == 'o' ? optarg : output;
        wants_text |= option == 't';
    }
    if (option != -1 || optind == argc) {
        fputs(usage, option == 'h' ? stdout : stderr);
        return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
    }

    struct report report = report_create(argv[optind]);
    unsigned complaints = 0;
    for (int i = optind; i < argc; i++) {
        report_add_input(&report, argv[i], &complaints);
        if (i > optind)
            report.title = arena_format(report.build->arena, "%s, %s", report.title, argv[i]);
    }
    bool is_saved = report.has_build || report.profile;
    if (is_saved && wants_text)
        write_text(&report, stdout);
    if (is_saved && (output || !wants_text))
        is_saved = report_save(&report, output ? output : "ramet-report.html");
    report_destroy(&report);
    return is_saved && !complaints ? EXIT_SUCCESS : EXIT_FAILURE;
}
