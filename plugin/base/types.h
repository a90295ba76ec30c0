/* Questions about what a type holds, at any depth. */
#ifndef RAMET_BASE_TYPES_H
#define RAMET_BASE_TYPES_H

#include "base/gcc.h"

/* Whether the test holds for the type, or for that of one of its elements or members. */
inline bool any_part(tree type, bool (*test)(tree))
{
    if (test(type))
        return true;
    if (TREE_CODE(type) == ARRAY_TYPE)
        return any_part(TREE_TYPE(type), test);
    for (tree field = RECORD_OR_UNION_TYPE_P(type) ? TYPE_FIELDS(type) : NULL_TREE; field;
         field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && any_part(TREE_TYPE(field), test))
            return true;
    return false;
}

/* GCC would read such an initializer in the target's own order, if it is copied as words. */
inline bool holds_reversed(tree type)
{
    return any_part(
        type, [](tree part) { return AGGREGATE_TYPE_P(part) && TYPE_REVERSE_STORAGE_ORDER(part); });
}

inline bool holds_restrict(tree type)
{
    return any_part(type, [](tree part) { return POINTER_TYPE_P(part) && TYPE_RESTRICT(part); });
}

/* Whether it is a restrict pointer to something that holds another. */
inline bool leads_to_restrict(tree type)
{
    return POINTER_TYPE_P(type) && TYPE_RESTRICT(type) && holds_restrict(TREE_TYPE(type));
}

#endif
