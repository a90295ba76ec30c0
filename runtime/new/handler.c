/* What operator new does when memory runs out.  SPDX-License-Identifier: MIT
 *
 * A C program has our operators too, for the C++ libraries that it uses.  So the C++ library may be
 * linked, or may have come later with dlopen. */
#include "../placement.h"

#include <stdlib.h>

#define GET_NEW_HANDLER "_ZSt15get_new_handlerv"
#define THROW_BAD_ALLOC "_ZSt17__throw_bad_allocv"

typedef void action(void);

action *get_new_handler(void) __asm__(GET_NEW_HANDLER) __attribute__((weak));
void throw_bad_alloc(void) __asm__(THROW_BAD_ALLOC) __attribute__((weak));

void ramet_handle_failed_new(void)
{
    bool is_linked = throw_bad_alloc != NULL;
    action *(*get)(void) = is_linked ? get_new_handler : ramet_find_anywhere(GET_NEW_HANDLER);
    action *handler = get ? get() : NULL;
    if (!handler)
        handler = is_linked ? throw_bad_alloc : ramet_find_anywhere(THROW_BAD_ALLOC);
    /* Without a C++ library, nothing could catch the exception. */
    (handler ? handler : abort)();
}
