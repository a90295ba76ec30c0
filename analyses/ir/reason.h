/* Why something was not done. */
#ifndef RAMET_IR_REASON_H
#define RAMET_IR_REASON_H

/* X(enumerator, the phrase after "because", what the user could do or null) */
#define REASONS(X)                                                                                 \
    X(MARKED, "it is marked RAMET_NO_SPECIALIZE", "Remove RAMET_NO_SPECIALIZE from it.")           \
    X(NOCLONE, "it is marked noclone or noipa", "Remove that attribute from it.")                  \
    X(LIVE_PATCHING, "it is compiled for live patching", NULL)                                     \
    X(NO_BODY, "no optimized body of it is available",                                             \
      "Compile its file with -O2, and use -flto if it is in another file.")                        \
    X(INTERPOSABLE, "another definition may replace it at link or load time",                      \
      "Make it static or hidden and not weak, or compile with -fno-semantic-interposition.")       \
    X(VARIADIC, "it is variadic", "Move its work into a function with fixed parameters.")          \
    X(NESTED, "it is a nested function", "Move it to file scope.")                                 \
    X(COMDAT, "it is tied to a comdat group", NULL)                                                \
    X(BUILT_IN, "GCC gives calls of it a meaning of their own", NULL)                              \
    X(OPENMP, "OpenMP makes its own copies of it", NULL)                                           \
    X(ASSERTION, "a constant could set off a compile-time assertion in it", NULL)                  \
    X(VARIABLE_RESULT, "it calls a function whose result has a variable size", NULL)               \
    X(LABEL_ADDRESS, "the address of one of its labels is kept",                                   \
      "Use a switch instead of a static table of labels.")                                         \
    X(ASM_LABEL, "its inline assembly defines a label", NULL)                                      \
    X(ASM_IMMEDIATE, "its inline assembly relies on its being inlined", NULL)                      \
    X(FORBIDDEN, "it may not be cloned", NULL)                                                     \
    X(SENSITIVE, "a constant would let GCC evaluate a call of libm or a compile-time assertion",   \
      NULL)                                                                                        \
    X(HANDLERS, "it would need checks, and has exception handlers", NULL)                          \
    X(TOO_DEEP, "its calls are nested too deeply", "Pass the constants through fewer calls.")      \
    X(TOO_MUCH_WORK, "the analysis used up its budget for this unit",                              \
      "Move the hot code into a smaller unit or library.")                                         \
    X(TOO_MANY_CONTEXTS, "it is called in too many different ways",                                \
      "Move the work that depends on few values into its own function.")                           \
    X(NO_CONSTANT, "no call passes it a constant that it uses",                                    \
      "Call it with constants, and use -flto if its callers are in other files.")                  \
    X(ESCAPE, "its address escapes",                                                               \
      "Pass a copy here, or let Ramet see the code that takes the address, with -flto if need "    \
      "be.")                                                                                       \
    X(FOR_SIZE, "it is optimized for size",                                                        \
      "Compile it with -O2 or -O3, and do not mark it cold.")                                      \
    X(SMALL_GAIN, "too little of its time would be saved",                                         \
      "Mark it RAMET_SPECIALIZE to have the copy anyway.")                                         \
    X(SELDOM_CALLED, "it is not called often enough to pay for its size",                          \
      "If it is hot, mark it RAMET_SPECIALIZE, or build with GCC's -fprofile-use.")                \
    X(IDLE, "the clones that it would call were not made",                                         \
      "See the misses of the functions that it calls.")                                            \
    X(ENOUGH_CLONES, "it has enough clones", NULL)                                                 \
    X(BUDGET, "the growth budget is spent", "Raise -fplugin-arg-ramet-growth.")                    \
    X(BUDGET_OR_LIMIT, "the growth budget or the limit on changes is spent",                       \
      "Raise -fplugin-arg-ramet-growth.")                                                          \
    X(CALLERS_FIXED, "their calls cannot be redirected",                                           \
      "Call it directly, from code that Ramet compiles, or allocate in the callers.")              \
    X(CALLERS_OUTSIDE, "they are outside this unit; it needs -flto",                               \
      "Build with -flto, or name the wrapper with RAMET_WRAPPER.")                                 \
    X(LIBRARY_STRING, "which is compiled into libstdc++",                                          \
      "Put 'template class std::basic_string<char>;' in one source file, build with -flto and "    \
      "train again.")                                                                              \
    X(LIBRARY_TEMPLATE, "which is compiled into libstdc++",                                        \
      "Instantiate that template in the program and build with -flto, or keep the data in a "      \
      "container of your own.")                                                                    \
    X(CALLERS_CHANGED, "they have changed since the profile was made", "Train again.")

#define REASON_ENUMERATOR(enumerator, phrase, remedy) REASON_##enumerator,
enum reason { REASON_NONE, REASONS(REASON_ENUMERATOR) REASON_COUNT };
#undef REASON_ENUMERATOR

extern const struct reason_words {
    const char *phrase, *remedy;
} reason_words[REASON_COUNT];

#endif
