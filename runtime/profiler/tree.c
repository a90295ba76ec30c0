/* The tree of calling contexts.  Sites are copied out of the program, which may unload them, and
 * functions and frames are interned by a 64-bit hash of their words.  SPDX-License-Identifier: MIT
 */
#include "profiler.h"

#include <string.h>

#define MAX_STACKS (1U << 25)
#define MAX_DEPTH 65536U

struct tree tree;

static struct map function_ids, frame_ids, site_starts, callees;

/* The frames of each site, outermost first, and then LOST. */
static ARRAY(uint32_t) site_frames;

static uint32_t recursive_stacks;

static uint32_t lose(void)
{
    tree.is_incomplete = true;
    return LOST;
}

static uint32_t intern_function(const char *start, const char *end)
{
    uint64_t key = hash_text(start, end);
    uint32_t id = tree.functions.count;
    if (map_find(&function_ids, key, &id))
        return id;
    const char *words = copy_text(start, end);
    if (!words || !MAKE_ROOM(tree.functions) || !map_add(&function_ids, key, id))
        return LOST;
    tree.functions.items[tree.functions.count++] = (struct function){words, LOST};
    return id;
}

/* The function's line runs from `start` to `middle`, and the call's from there to `end`. */
static uint32_t intern_frame(const char *start, const char *middle, const char *end)
{
    uint64_t key = hash_text(start, end);
    uint32_t id = tree.frames.count;
    if (map_find(&frame_ids, key, &id))
        return id;
    uint32_t function = intern_function(start, middle);
    const char *words = copy_text(middle, end);
    if (function == LOST || !words || !MAKE_ROOM(tree.frames) || !map_add(&frame_ids, key, id))
        return LOST;
    uint32_t *first = &tree.functions.items[function].first_frame;
    tree.frames.items[tree.frames.count++] = (struct frame){.words = words, .next = *first};
    *first = id;
    return id;
}

static bool add_site_frame(uint32_t frame)
{
    if (!MAKE_ROOM(site_frames))
        return false;
    site_frames.items[site_frames.count++] = frame;
    return true;
}

/* Where the site's frames start in site_frames. */
static uint32_t intern_site(const char *text, uintptr_t check)
{
    uint64_t key = scramble(scramble((uintptr_t)text) ^ check) | 1;
    uint32_t start = site_frames.count;
    if (map_find(&site_starts, key, &start))
        return start;

    /* An exception that left instrumented code behind may have left slots behind too, and their
     * library may be gone. */
    if (!is_instrumented((uintptr_t)text) || ramet_site_check(text) != check)
        return LOST;
    while (*text && *text != RAMET_LEAVES_SLOT) {
        const char *middle = strchr(text, '\n') + 1, *end = strchr(middle, '\n') + 1;
        uint32_t frame = intern_frame(text, middle, end);
        if (frame == LOST || !add_site_frame(frame))
            return lose();
        text = end;
    }
    return add_site_frame(LOST) && map_add(&site_starts, key, start) ? start : lose();
}

/* How often one frame may be on a stack.  Recursion through many calls multiplies the stacks, so
 * it is folded sooner as they add up. */
static unsigned occurrence_limit(void)
{
    return recursive_stacks < 4000 ? 3 : recursive_stacks < 100000 ? 2 : 1;
}

static uint32_t add_stack(uint32_t caller, uint32_t frame)
{
    unsigned occurrences = 0;
    uint32_t innermost = LOST;
    for (uint32_t at = caller; at != ROOT; at = tree.stacks.items[at].caller)
        if (tree.stacks.items[at].frame == frame && occurrences++ == 0)
            innermost = at;
    if (occurrences >= occurrence_limit())
        return innermost;

    struct stack above = tree.stacks.items[caller];
    if (above.depth == MAX_DEPTH || tree.stacks.count == MAX_STACKS || !MAKE_ROOM(tree.stacks))
        return lose();
    bool is_recursive = occurrences || above.is_recursive;
    recursive_stacks += is_recursive;
    tree.stacks.items[tree.stacks.count] =
        (struct stack){caller, frame, LOST, above.depth + 1, is_recursive};
    return tree.stacks.count++;
}

static uint64_t pair_key(uint32_t stack, uint32_t other)
{
    return (uint64_t)(stack + 1) << 32 | other;
}

static uint32_t follow(uint32_t caller, uint32_t frame)
{
    uint32_t callee;
    if (map_find(&callees, pair_key(caller, frame), &callee))
        return callee;
    callee = add_stack(caller, frame);
    return callee == LOST || map_add(&callees, pair_key(caller, frame), callee) ? callee : lose();
}

/* A caller that is not instrumented frees no slots.  A tail call whose callee is not the function
 * that now runs is over. */
static uint32_t without_finished_calls(uint32_t stack, const char *function)
{
    size_t length = strcspn(function, " \n");
    while (stack != ROOT && tree.stacks.items[stack].before_tail != LOST) {
        const char *callee =
            strchr(tree.frames.items[tree.stacks.items[stack].frame].words, ' ') + 1;
        if (strcspn(callee, " \n") == length && !strncmp(callee, function, length))
            break;
        stack = tree.stacks.items[stack].before_tail;
    }
    return stack;
}

uint32_t tree_call(uint32_t stack, const char *text, uintptr_t check)
{
    if (!tree.stacks.count) {
        if (!MAKE_ROOM(tree.stacks))
            return lose();
        tree.stacks.count = ROOT + 1;
    }
    uint32_t at = intern_site(text, check);
    if (at == LOST || stack >= tree.stacks.count)
        return LOST;
    uint32_t before = stack = without_finished_calls(stack, text);
    for (; stack != LOST && site_frames.items[at] != LOST; at++)
        stack = follow(stack, site_frames.items[at]);
    if (stack != LOST && stack > before && strchr(text, RAMET_LEAVES_SLOT))
        tree.stacks.items[stack].before_tail = before;
    return stack;
}

uint32_t tree_context(uint32_t stack, const char *allocator)
{
    if (stack == ROOT || stack >= tree.stacks.count)
        return LOST;
    if (tree.contexts.count == MAX_CONTEXTS || !MAKE_ROOM(tree.contexts))
        return lose();
    tree.contexts.items[tree.contexts.count] =
        (struct context){.stack = stack, .allocator = allocator};
    return tree.contexts.count++;
}
