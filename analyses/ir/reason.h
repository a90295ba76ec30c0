/* Why something was not done. */
#ifndef RAMET_IR_REASON_H
#define RAMET_IR_REASON_H

/* X(enumerator, the phrase after "because").  tools/report/remedies.c has the advice for each. */
#define REASONS(X)                                                                                 \
    X(MARKED, "it is marked RAMET_NO_SPECIALIZE")                                                  \
    X(NOCLONE, "it is marked noclone or noipa")                                                    \
    X(LIVE_PATCHING, "it is compiled for live patching")                                           \
    X(TRANSACTIONS, "it is compiled for transactional memory")                                     \
    X(NO_BODY, "no optimized body of it is available")                                             \
    X(INTERPOSABLE, "another definition may replace it at link or load time")                      \
    X(VARIADIC, "it is variadic")                                                                  \
    X(NESTED, "it is a nested function")                                                           \
    X(COMDAT, "it is tied to a comdat group")                                                      \
    X(BUILT_IN, "GCC gives calls of it a meaning of their own")                                    \
    X(OPENMP, "OpenMP makes its own copies of it")                                                 \
    X(ASSERTION, "a constant could set off a compile-time assertion in it")                        \
    X(VARIABLE_RESULT, "it calls a function whose result has a variable size")                     \
    X(LABEL_ADDRESS, "the address of one of its labels is kept")                                   \
    X(ASM_LABEL, "its inline assembly defines a label")                                            \
    X(ASM_IMMEDIATE, "its inline assembly relies on its being inlined")                            \
    X(INLINED_CHECK, "a check in it relies on how GCC inlines it")                                 \
    X(NESTED_RESTRICT, "a parameter brings restrict members, which GCC mistakes once folded")      \
    X(FORBIDDEN, "it may not be cloned")                                                           \
    X(SENSITIVE, "a constant would let GCC evaluate a call of libm or a compile-time assertion")   \
    X(TOO_DEEP, "its calls are nested too deeply")                                                 \
    X(TOO_MUCH_WORK, "the analysis used up its budget for this unit")                              \
    X(TOO_MANY_CONTEXTS, "it is called in too many different ways")                                \
    X(NO_CONSTANT, "no call passes it a constant that it uses")                                    \
    X(ESCAPE, "its address escapes")                                                               \
    X(FOR_SIZE, "it is optimized for size")                                                        \
    X(SMALL_GAIN, "too little of its time would be saved")                                         \
    X(SELDOM_CALLED, "it is not called often enough to pay for its size")                          \
    X(IDLE, "the clones that it would call were not made")                                         \
    X(ENOUGH_CLONES, "it has enough clones")                                                       \
    X(BUDGET, "the growth budget is spent")                                                        \
    X(BUDGET_OR_LIMIT, "the growth budget or the limit on changes is spent")                       \
    X(CALLERS_FIXED, "their calls cannot be redirected")                                           \
    X(CALLERS_OUTSIDE, "they are outside this unit; it needs -flto")                               \
    X(LIBRARY_STRING,                                                                              \
      "which is compiled into libstdc++. Put 'template class std::basic_string<char>;' in one "    \
      "source file, build with -flto and train again.")                                            \
    X(LIBRARY_TEMPLATE,                                                                            \
      "which is compiled into libstdc++. Instantiate that template in the program and build with " \
      "-flto, or keep the data in a container of your own.")                                       \
    X(CALLERS_CHANGED, "this build lacks a call that they made in training")

#define REASON_ENUMERATOR(enumerator, phrase) REASON_##enumerator,
enum reason { REASON_NONE, REASONS(REASON_ENUMERATOR) REASON_COUNT };
#undef REASON_ENUMERATOR

extern const struct reason_words {
    const char *name, *phrase;
} reason_words[REASON_COUNT];

#endif
