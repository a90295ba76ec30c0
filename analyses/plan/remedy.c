#include "plan/remedy.h"

#include <string.h>

/* By a few words of each reason.  Reasons hold no text of the user's. */
static const struct {
    const char *words, *remedy;
} remedies[] = {
    {"growth budget", "Raise -fplugin-arg-ramet-growth."},
    {"not called often enough",
     "If it is hot, mark it RAMET_SPECIALIZE, or build with GCC's -fprofile-use."},
    {"part of a recursion", "If it is hot, mark it RAMET_SPECIALIZE, or build with a profile."},
    {"too little of its time", "Mark it RAMET_SPECIALIZE to have the copy anyway."},
    {"clones that it would call", "See the misses of the functions that it calls."},
    {"optimized for size", "Compile it with -O2 or -O3, and do not mark it cold."},
    {"RAMET_NO_SPECIALIZE", "Remove RAMET_NO_SPECIALIZE from it."},
    {"noclone or noipa", "Remove that attribute from it."},
    {"no optimized body", "Compile its file with -O2, and use -flto if it is in another file."},
    {"another definition may replace it",
     "Make it static or hidden and not weak, or compile with -fno-semantic-interposition."},
    {"variadic", "Move its work into a function with fixed parameters."},
    {"nested function", "Move it to file scope."},
    {"address of one of its labels", "Use a switch instead of a static table of labels."},
    {"too many different ways", "Move the work that depends on few values into its own function."},
    {"nested too deeply", "Pass the constants through fewer calls."},
    {"used up its budget", "Move the hot code into a smaller unit or library."},
    {"escapes",
     "Pass a copy here, or let Ramet see the code that takes the address, with -flto if need be."},
    {"no call passes it a constant",
     "Call it with constants, and use -flto if its callers are in other files."},
    {"outside this unit", "Build with -flto, or name the wrapper with RAMET_WRAPPER."},
    {"changed since the profile", "Train again."},
    {"cannot be redirected",
     "Call it directly, from code that Ramet compiles, or allocate in the callers."},
};

const char *remedy_for(const char *reason)
{
    for (size_t i = 0; i < sizeof remedies / sizeof *remedies; i++)
        if (strstr(reason, remedies[i].words))
            return remedies[i].remedy;
    return NULL;
}
