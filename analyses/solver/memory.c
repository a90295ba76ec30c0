#include "solver/solver.h"

#include <string.h>
#include <sys/param.h>

/* Beyond the objects of the context, for each kind. */
static const uint32_t object_limits[] = {
    [OBJECT_LOCAL] = 192, [OBJECT_FRESH] = 256, [OBJECT_POINTED] = 96, [OBJECT_NAMED] = 96};

bool memory_equal(const struct memory *a, const struct memory *b)
{
    if (a == b || !a || !b)
        return a == b;
    for (uint32_t object = 0; object < MAX(a->count, b->count); object++)
        if (!contents_equal(memory_contents(a, object), memory_contents(b, object)))
            return false;
    return true;
}

uint32_t find_object(const struct solution *solution, struct object object, bool may_add)
{
    object_vector *objects = solution->objects;
    uint32_t given = solution->context->slot_count;
    for (uint32_t id = objects->count; id-- > given;)
        if (objects->items[id].origin == object.origin && objects->items[id].kind == object.kind &&
            objects->items[id].index == object.index)
            return id;
    if (!may_add || objects->count - given >= object_limits[object.kind] ||
        objects->count >= FIRST_FROZEN_OBJECT || solution->function->is_irregular)
        return NO_ID;
    PUSH(solution->arena, *objects, object);
    return objects->count - 1;
}

uint32_t object_behind(const struct solution *solution, struct value pointer, bool may_add)
{
    if (pointer.kind != VALUE_RELATIVE && pointer.kind != VALUE_GLOBAL)
        return value_is_followed(pointer) ? pointer.object : NO_ID;
    enum object_kind kind = pointer.kind == VALUE_GLOBAL ? OBJECT_NAMED : OBJECT_POINTED;
    return find_object(solution, (struct object){kind, pointer.symbol, 0}, may_add);
}

static enum object_kind kind_of(const struct update *update, uint32_t object)
{
    return object == NO_ID ? OBJECT_POINTED : update->solution->objects->items[object].kind;
}

static bool is_foreign(const struct update *update, uint32_t object)
{
    return kind_of(update, object) >= OBJECT_POINTED;
}

static bool is_own(const struct update *update, uint32_t object)
{
    return kind_of(update, object) == OBJECT_LOCAL || kind_of(update, object) == OBJECT_FRESH;
}

const struct journal_entry *journal_find(const struct journal *journal, uint32_t object)
{
    EACH (entry, journal->entries)
        if (entry->object == object)
            return entry;
    return NULL;
}

struct journal_entry *update_note(struct update *update, uint32_t object)
{
    struct journal *journal = update->journal;
    if (!journal || object == NO_ID)
        return NULL;
    EACH (entry, journal->entries)
        if (entry->object == object)
            return entry;
    PUSH(update->solution->arena, journal->entries, {.object = object});
    return &LAST(journal->entries);
}

static void publish(struct update *update, struct value pointer, bool is_returned, id_vector *seen)
{
    if (!value_is_followed(pointer) || !id_set_add(update->solution->arena, seen, pointer.object))
        return;
    struct effect *effect = &update_note(update, pointer.object)->effect;
    *(is_returned ? &effect->is_returned : &effect->is_stored) = true;
    const struct contents *contents = memory_contents(update->memory, pointer.object);
    for (uint32_t i = 0; contents && contents->pointer_count && i < contents->count; i++)
        publish(update, contents->facts[i].value, is_returned, seen);
}

void update_publish(struct update *update, struct value pointer, bool is_returned)
{
    if (update->journal)
        publish(update, pointer, is_returned, &(id_vector){0});
}

void update_set(struct update *update, uint32_t object, const struct contents *contents)
{
    if (contents && !contents->count && is_foreign(update, object))
        contents = NULL;
    const struct memory *before = update->memory;
    if (contents == memory_contents(before, object))
        return;
    if (update->draft != before || object >= before->count) {
        uint32_t count = update->solution->objects->count;
        size_t each = sizeof(const struct contents *);
        update->memory = update->draft =
            arena_allocate(update->solution->arena, 1, sizeof *before + count * each);
        memcpy(update->draft, before, sizeof *before + before->count * each);
        update->draft->count = count;
    }
    update->draft->objects[object] = contents;
    update->draft->has_shared_facts |= contents && contents->is_escaped && contents->count;
}

void update_capture(struct update *update, uint32_t object, const struct contents *capture)
{
    if (!memory_is_private(update->memory, object))
        return;
    const struct contents *before = update->memory->objects[object];
    const struct contents *after = contents_escape(
        update->solution->arena, before, capture->escape_function, capture->escape_statement);
    update_set(update, object, after);
    struct journal_entry *note = update_note(update, object);
    if (note && !note->effect.capture)
        note->effect.capture = after;
    for (uint32_t i = 0; before->pointer_count && i < before->count; i++)
        if (value_is_followed(before->facts[i].value))
            update_capture(update, before->facts[i].value.object, capture);
}

void update_lose(struct update *update, struct value pointer)
{
    if (value_is_followed(pointer))
        update_capture(update, pointer.object,
                       &(struct contents){.escape_function = update->solution->context->function,
                                          .escape_statement = update->statement});
}

/* Loses the pointers within `window` that are not found again, `distance` bytes later. */
static void lose_missing(struct update *update, const struct contents *from, struct range window,
                         const struct contents *into, int64_t distance)
{
    for (uint32_t i = 0; from->pointer_count && i < from->count; i++) {
        struct fact fact = from->facts[i];
        if (value_is_followed(fact.value) && ranges_overlap(fact.range, window) &&
            !value_points_into(contents_read(into, range_shift(fact.range, distance)),
                               fact.value.object))
            update_lose(update, fact.value);
    }
}

void update_lose_all(struct update *update, const struct contents *contents, struct range range)
{
    lose_missing(update, contents, range, &contents_unknown, 0);
}

/* For a change that overwrites no pointer for sure. */
static void weaken(struct update *update, uint32_t object, const struct contents *after)
{
    const struct contents *before = update->memory->objects[object];
    update_set(update, object, after);
    if (after != before)
        lose_missing(update, before, range_everything(), after, 0);
}

/* How the program most likely reads it. */
static enum access_class fact_class(const struct fact *fact)
{
    int64_t size = fact->range.end - fact->range.start;
    if (fact->value.kind == VALUE_FLOAT)
        return size == 4 ? ACCESS_F32 : ACCESS_F64;
    if (!value_mask(fact->value))
        return ACCESS_POINTER;
    return size == 2 ? ACCESS_I16 : size == 4 ? ACCESS_I32 : size == 8 ? ACCESS_I64 : ACCESS_ANY;
}

struct blur {
    struct range range;
    unsigned classes;
};

static bool survives_blur(const void *owner, struct fact *fact)
{
    const struct blur *blur = owner;
    if (!ranges_overlap(fact->range, blur->range))
        return true;
    fact->access = fact->access ? fact->access : fact_class(fact);
    return !access_classes_conflict(blur->classes, 1U << fact->access);
}

/* Zeros beside the range stay. */
static const struct contents *blurred(struct arena *arena, const struct contents *contents,
                                      struct range range, unsigned classes)
{
    const struct contents *kept =
        contents_map(arena, contents, survives_blur, &(struct blur){range, classes});
    return contents_move(arena, contents, range, kept, 0);
}

/* A store to shared memory, in `written` if that is not NO_ID, may also be one to other objects. */
static void share(struct update *update, uint32_t written, unsigned classes)
{
    classes &= ~(1U << ACCESS_NONE);
    if (update->journal)
        update->journal->shared_classes |= classes;
    if (!classes || !update->memory->has_shared_facts)
        return;
    bool misses_own = is_own(update, written) || kind_of(update, written) == OBJECT_NAMED;
    bool has_facts = false;
    for (uint32_t object = 0; object < update->memory->count; object++) {
        const struct contents *contents = update->memory->objects[object];
        if (!contents || !contents->is_escaped || !contents->count)
            continue;
        if (object != written && !(misses_own && is_own(update, object)))
            contents = blurred(update->solution->arena, contents, range_everything(), classes);
        update_set(update, object, contents);
        has_facts |= contents->count > 0;
    }
    if (update->draft == update->memory)
        update->draft->has_shared_facts = has_facts;
}

void update_share(struct update *update, unsigned classes)
{
    share(update, NO_ID, classes);
}

/* What a store to the object does to others.  Returns its contents; null if it does not exist. */
static const struct contents *begin_write(struct update *update, uint32_t object,
                                          struct range range, unsigned classes)
{
    const struct contents *before = memory_contents(update->memory, object);
    if (!before || before->is_escaped || range_set_overlaps(&before->holes, range))
        share(update, object, classes);
    return !before && object != NO_ID && is_foreign(update, object) ? &contents_escaped : before;
}

bool is_temporary(const struct solution *solution, uint32_t object)
{
    const struct object *entry = &solution->objects->items[object];
    return entry->kind == OBJECT_LOCAL ||
           (entry->kind == OBJECT_FRESH &&
            ir_is_by_value(ir_at(solution->function, entry->origin)));
}

/* Code outside main's call tree may load from such a static, and follow what it finds. */
static bool is_watched(const struct update *update, uint32_t object)
{
    const struct solver *solver = update->solution->solver;
    const struct context *context = update->solution->context;
    /* The object has the number of a parameter, if that points into it too. */
    for (uint32_t slot = object; slot < context->slot_count; slot++) {
        uint32_t global = value_points_into(context->bindings[slot].value, object)
                              ? solver_slot_global(solver, context->function, slot)
                              : NO_ID;
        if (global != NO_ID && solver->survey.is_watched[global])
            return true;
    }
    return false;
}

void update_write(struct update *update, uint32_t object, struct range range,
                  const struct contents *source, int64_t distance, unsigned classes)
{
    struct arena *arena = update->solution->arena;
    struct range window = range_shift(range, -distance);
    const struct contents *before = begin_write(update, object, range, classes);
    if (!before) {
        update_lose_all(update, source, window);
        return;
    }
    struct journal_entry *note = update_note(update, object);
    if (note) {
        range_set_add(arena, &note->effect.writes, range);
        note->kills = range;
    }
    const struct contents *after = contents_move(arena, before, range, source, distance);
    update_set(update, object, after);
    lose_missing(update, before, (struct range){-OFFSET_LIMIT, range.start}, after, 0);
    lose_missing(update, before, (struct range){range.end, OFFSET_LIMIT}, after, 0);
    lose_missing(update, source, window, is_watched(update, object) ? &contents_unknown : after,
                 distance);
    for (uint32_t i = 0; source->pointer_count && i < source->count; i++)
        if (ranges_overlap(source->facts[i].range, window) &&
            !is_temporary(update->solution, object))
            update_publish(update, source->facts[i].value, false);
}

void update_blur(struct update *update, uint32_t object, struct range range, unsigned classes)
{
    struct arena *arena = update->solution->arena;
    begin_write(update, object, range, classes);
    const struct contents *before = memory_contents(update->memory, object);
    if (!before)
        return;
    struct journal_entry *note = update_note(update, object);
    if (note && classes & 1U << ACCESS_ANY) {
        range_set_add(arena, &note->effect.writes, range);
    } else if (note) {
        range_set_add(arena, &note->effect.strays, range);
        note->effect.stray_classes |= classes;
    }
    weaken(update, object, blurred(arena, before, range, classes));
}

void update_expose(struct update *update, uint32_t object, struct range range)
{
    struct arena *arena = update->solution->arena;
    if (!memory_is_private(update->memory, object))
        return;
    struct journal_entry *note = update_note(update, object);
    if (note)
        range_set_add(arena, &note->effect.holes, range);
    weaken(update, object, contents_expose(arena, update->memory->objects[object], range));
}

struct retirement {
    const object_vector *objects;
    uint32_t instruction;
};

static bool is_retired(const struct retirement *retirement, uint32_t object)
{
    return retirement->objects->items[object].kind == OBJECT_FRESH &&
           retirement->objects->items[object].origin == retirement->instruction;
}

static bool survives_retirement(const void *retirement, struct fact *fact)
{
    return !value_is_followed(fact->value) || !is_retired(retirement, fact->value.object);
}

/* No value still points into them: see settle_pointer.  Those that no fact does are garbage. */
void update_retire(struct update *update, uint32_t instruction)
{
    struct retirement retirement = {update->solution->objects, instruction};
    for (uint32_t object = 0; object < update->memory->count; object++) {
        const struct contents *contents = update->memory->objects[object];
        if (contents && contents->pointer_count && !is_retired(&retirement, object))
            weaken(
                update, object,
                contents_map(update->solution->arena, contents, survives_retirement, &retirement));
    }
    for (uint32_t object = 0; object < update->memory->count; object++)
        if (is_retired(&retirement, object))
            update_set(update, object, NULL);
}

void update_meet(struct update *update, const struct memory *other)
{
    const struct memory *first = update->memory;
    if (!first || !other || first == other) {
        update->memory = first ? first : other;
        return;
    }
    update->draft = NULL;
    uint32_t count = MAX(first->count, other->count);
    for (uint32_t object = 0; object < count; object++) {
        const struct contents *a = memory_contents(first, object),
                              *b = memory_contents(other, object);
        if (a == b)
            continue;
        const struct contents *absent = (a ? a : b)->is_escaped ? &contents_escaped : a ? a : b;
        update_set(update, object,
                   contents_meet(update->solution->arena, a ? a : b, a && b ? b : absent));
    }
    /* An object that escapes here takes along what it holds by then. */
    for (uint32_t object = 0; object < count; object++) {
        const struct contents *a = memory_contents(first, object),
                              *b = memory_contents(other, object);
        const struct contents *met = memory_contents(update->memory, object);
        if (a && a != b && met)
            lose_missing(update, a, range_everything(), met, 0);
        if (b && a != b && met)
            lose_missing(update, b, range_everything(), met, 0);
    }
}
