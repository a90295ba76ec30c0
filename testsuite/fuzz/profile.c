/* A libFuzzer target: any bytes are refused, or read into a profile that survives being written.
 * `scripts/fuzz --only profile` builds and runs it. */
#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

static void ignore(void *listener, const char *message)
{
    (void)listener;
    (void)message;
}

/* Null if the text is refused. */
static char *rewrite(const void *text, size_t size)
{
    FILE *in = fmemopen((void *)text, size, "r");
    struct profile *profile = profile_read(in, "input", ignore, NULL);
    fclose(in);
    if (!profile)
        return NULL;
    struct profile *copy = profile_create();
    profile_absorb(&copy, profile, 1);

    char *written;
    FILE *out = open_memstream(&written, &size);
    profile_write(copy, out);
    fclose(out);
    profile_destroy(profile_join(copy));
    return written;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *once = rewrite(bytes, size);
    if (!once)
        return 0;
    char *twice = rewrite(once, strlen(once));
    if (!twice || strcmp(once, twice) != 0)
        abort();
    free(once);
    free(twice);
    return 0;
}
