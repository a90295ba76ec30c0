/* Builds requests and replies with json_pack, and takes them apart with json_unpack. */
#include "../../workload.h"
#include "jansson.h"

static json_t *answer(json_t *request)
{
    const char *method, *label = "";
    int id, count;
    double x, y;
    if (json_unpack(request, "{s:i, s:s, s:{s:[f,f], s:i, s?s}}", "id", &id, "method", &method,
                    "params", "at", &x, &y, "count", &count, "label", &label))
        exit(1);
    if (!count)
        return json_pack("{s:i, s:n}", "id", id, "result");
    return json_pack("{s:i, s:[f,b,s]}", "id", id, "result", x * y, *method == 'm', label);
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    json_object_seed(1);
    uint64_t sum = 0;
    for (int i = 0; i < 120000; i++) {
        json_t *request =
            json_pack("{s:i, s:s, s:{s:[f,f], s:i, s:s*}}", "id", i, "method",
                      next_random() % 2 ? "move" : "draw", "params", "at", next_random() / 1e6,
                      next_random() / 1e6, "count", (int)(next_random() % 8), "label",
                      next_random() % 3 ? "corner" : NULL);
        json_t *reply = answer(request), *result;
        int id, is_moved;
        double area;
        const char *label;
        if (json_unpack(reply, "{s:i, s:o}", "id", &id, "result", &result))
            return 1;
        if (!json_is_null(result) && !json_unpack(result, "[fbs]", &area, &is_moved, &label))
            sum = sum * 31 + (uint64_t)area + (uint64_t)(id + is_moved) + strlen(label);
        json_decref(reply);
        json_decref(request);
    }
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
