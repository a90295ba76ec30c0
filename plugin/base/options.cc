/* Parses -fplugin-arg-ramet-KEY[=VALUE]. */
#include "base/options.h"

ramet_options options;

const char options_help[] =
    "Gives a function one copy for each way it is used.  Arguments, after -fplugin-arg-ramet-:\n"
    "    profile-generate[=DIR]  instrument; each process adds a file to DIR (ramet-profile)\n"
    "    profile-use=PATH        optimize with a profile, or a directory of them\n"
    "    growth=PERCENT          the code growth budget (30), or growth=unlimited\n"
    "    record                  keep what was done and missed in the output, for ramet report\n"
    "    dump=KIND[,KIND]        regions, ssa, liveness, constants, contexts, plan, all; dot\n"
    "    dump-allocation=NAME    dump only the contexts that allocate in this function\n"
    "    stress                  for testing: clone wherever a value is known\n"
    "    check                   for testing: trap if a folded value differs at run time\n"
    "    limit=N                 make only the first N changes";

namespace
{

bool is_stress;

bool parse_count(const char *text, uint32_t &count)
{
    if (!text || !ISDIGIT(*text))
        return false;
    char *end;
    unsigned long long parsed = strtoull(text, &end, 10);
    count = parsed;
    return !*end && parsed <= UINT32_MAX;
}

bool parse_dumps(const char *text)
{
    static const std::map<std::string, unsigned> kinds = {
        {"regions", DUMP_REGIONS},   {"ssa", DUMP_SSA},
        {"liveness", DUMP_LIVENESS}, {"constants", DUMP_CONSTANTS},
        {"contexts", DUMP_CONTEXTS}, {"plan", DUMP_PLAN},
        {"all", DUMP_ALL},           {"dot", DUMP_DOT}};
    while (text) {
        size_t length = strcspn(text, ",");
        auto kind = kinds.find(std::string(text, length));
        if (kind == kinds.end())
            return false;
        options.dumps |= kind->second;
        if (!text[length])
            return true;
        text += length + 1;
    }
    return false;
}

struct argument_syntax {
    const char *key;
    const char *form; /* for error messages */
    bool (*parse)(const char *value);
};

const argument_syntax syntax[] = {
    {"profile-generate", "profile-generate[=DIR]",
     [](const char *value) {
         options.profile_generate = value ? value : "ramet-profile";
         return *options.profile_generate != '\0';
     }},
    {"profile-use", "profile-use=PATH",
     [](const char *value) {
         options.profile_use = value;
         return value && *value;
     }},
    {"growth", "growth=PERCENT|unlimited",
     [](const char *value) { return value && growth_parse(value, &options.session.model.growth); }},
    {"dump", "dump=regions|ssa|liveness|constants|contexts|plan|all|dot[,...]", parse_dumps},
    {"dump-allocation", "dump-allocation=FUNCTION",
     [](const char *value) {
         options.dump_allocation = value;
         options.dumps |= DUMP_CONTEXTS;
         return value && *value;
     }},
    {"record", "record", [](const char *value) { return options.record = !value; }},
    {"stress", "stress", [](const char *value) { return is_stress = !value; }},
    {"check", "check", [](const char *value) { return options.check = !value; }},
    {"limit", "limit=N",
     [](const char *value) { return parse_count(value, options.session.changes_left); }},
};

bool parse_argument(const plugin_argument &argument)
{
    std::string forms;
    for (const argument_syntax &known : syntax) {
        forms += (forms.empty() ? "" : ", ") + std::string(known.form);
        if (strcmp(argument.key, known.key) != 0)
            continue;
        if (known.parse(argument.value))
            return true;
        error("ramet: malformed argument %<%s%s%s%>; write it as %qs", argument.key,
              argument.value ? "=" : "", argument.value ? argument.value : "", known.form);
        return false;
    }
    error("ramet: unknown argument %qs; the valid ones are %s", argument.key, forms.c_str());
    return false;
}

} // namespace

bool options_parse(const plugin_name_args &arguments)
{
    for (int i = 0; i < arguments.argc; i++)
        if (!parse_argument(arguments.argv[i]))
            return false;
    if (options.profile_generate && options.profile_use) {
        error("ramet: %<profile-generate%> and %<profile-use%> belong to separate builds");
        return false;
    }
    if (is_stress)
        options.session.model = stress_model;
    if (options.dumps == DUMP_DOT)
        options.dumps |= DUMP_ALL;
    return true;
}
