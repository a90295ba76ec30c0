/* A libFuzzer target: any bytes are refused, or read into a module that every analysis survives.
 * `scripts/fuzz --only text_ir` builds and runs it. */
#include "ir/text.h"
#include "solver/dump.h"
#include "specialize/specialize.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct ir_module module = {.arena = arena_create()};
    if (!ir_parse(&module,
                  arena_format(module.arena, "%.*s", (int)size, size ? (const char *)bytes : ""))) {
        FILE *out = fopen("/dev/null", "we");
        dump_ssa(&module, false, out);
        dump_liveness(&module, true, out);
        dump_constants(&module, false, out);
        fclose(out);

        struct plan plan = {.arena = module.arena};
        struct session session = session_begin(size % 2 ? &stress_model : &default_model);
        session.explains = true;
        specialize(&module, &session, &plan);
    }
    arena_destroy(module.arena);
    return 0;
}
