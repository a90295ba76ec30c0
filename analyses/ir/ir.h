/* The region IR: scalars in SSA form, memory through explicit addresses, dense ids throughout.
 * docs/text-ir.md gives the text form and the operands of each instruction. */
#ifndef RAMET_IR_IR_H
#define RAMET_IR_IR_H

#include "ir/contents.h"
#include "ir/observed.h"
#include "ir/reason.h"

#include <stdio.h>

enum ir_type_kind { IR_VOID, IR_SIGNED, IR_UNSIGNED, IR_POINTER, IR_FLOAT, IR_OTHER };

struct scalar_type {
    uint8_t kind;
    uint8_t bits; /* 1 to 64; 0 for void and other */
};

/* The kinds of scalar that the language keeps from overlapping.  For a call that cannot be entered,
 * or an opaque instruction, this is all that it writes; "any" then includes freeing memory and
 * synchronizing with other threads. */
enum access_class {
    ACCESS_ANY,
    ACCESS_I16,
    ACCESS_I32,
    ACCESS_I64,
    ACCESS_F32,
    ACCESS_F64,
    ACCESS_POINTER,
    ACCESS_NONE
};

extern const char *const access_class_names[ACCESS_NONE + 1];

/* Each set has a bit for each class. */
static inline bool access_classes_conflict(unsigned a, unsigned b)
{
    return a && b && ((a & b) || ((a | b) & 1U << ACCESS_ANY));
}

/* Who runs a callee.  The statement of any but a plain call is that of a runtime library. */
enum call_threads {
    THREADS_CALLER,
    THREADS_TEAM,  /* several at once, while the caller waits */
    THREADS_OTHER, /* one, while the caller goes on */
};

#define IR_ANY_COUNT (-1)

enum opcode_property {
    IS_ORIGIN = 1 << 0,   /* its value comes from outside the body */
    IS_PURE = 1 << 1,     /* it neither touches memory nor transfers control */
    IS_COMPUTED = 1 << 2, /* its result is a function of its operands */
    IS_FREE = 1 << 3,     /* it takes no machine instruction */
    IS_EQUALITY = 1 << 4, /* a comparison that needs no order */
    IS_COMPARISON = 1 << 5,
    IS_LOOKUP = 1 << 6,     /* its result is in the contents behind its operand */
    READS_MEMORY = 1 << 7,  /* through its pointers, but for one that it writes through */
    WRITES_MEMORY = 1 << 8, /* through its first operand */
    IS_TERMINATOR = 1 << 9,
    ORIGIN = IS_ORIGIN | IS_PURE | IS_FREE,
    ARITHMETIC = IS_PURE | IS_COMPUTED,
};

/* X(enumerator, spelling, operand count, properties) */
#define IR_OPCODES(X)                                                                              \
    X(OP_CONSTANT, "constant", 0, ORIGIN)                                                          \
    X(OP_PARAMETER, "parameter", 0, ORIGIN)                                                        \
    X(OP_LOCAL, "local", 0, ORIGIN)                                                                \
    X(OP_RESULT, "result", 0, ORIGIN)                                                              \
    X(OP_PHI, "phi", IR_ANY_COUNT, IS_PURE | IS_FREE)                                              \
    X(OP_CONVERT, "convert", 1, ARITHMETIC | IS_FREE)                                              \
    X(OP_ADD, "add", 2, ARITHMETIC)                                                                \
    X(OP_SUBTRACT, "subtract", 2, ARITHMETIC)                                                      \
    X(OP_MULTIPLY, "multiply", 2, ARITHMETIC)                                                      \
    X(OP_DIVIDE, "divide", 2, ARITHMETIC)                                                          \
    X(OP_REMAINDER, "remainder", 2, ARITHMETIC)                                                    \
    X(OP_AND, "and", 2, ARITHMETIC)                                                                \
    X(OP_OR, "or", 2, ARITHMETIC)                                                                  \
    X(OP_XOR, "xor", 2, ARITHMETIC)                                                                \
    X(OP_SHIFT_LEFT, "shift_left", 2, ARITHMETIC)                                                  \
    X(OP_SHIFT_RIGHT, "shift_right", 2, ARITHMETIC)                                                \
    X(OP_MINIMUM, "minimum", 2, ARITHMETIC)                                                        \
    X(OP_MAXIMUM, "maximum", 2, ARITHMETIC)                                                        \
    X(OP_EQUAL, "equal", 2, ARITHMETIC | IS_COMPARISON | IS_EQUALITY)                              \
    X(OP_UNEQUAL, "unequal", 2, ARITHMETIC | IS_COMPARISON | IS_EQUALITY)                          \
    X(OP_LESS, "less", 2, ARITHMETIC | IS_COMPARISON)                                              \
    X(OP_AT_MOST, "at_most", 2, ARITHMETIC | IS_COMPARISON)                                        \
    X(OP_SELECT, "select", 3, ARITHMETIC)                                                          \
    X(OP_OFFSET, "offset", 2, ARITHMETIC)                                                          \
    X(OP_ELEMENT, "element", 2, ARITHMETIC)                                                        \
    X(OP_DISTANCE, "distance", 2, ARITHMETIC)                                                      \
    X(OP_COMPUTE, "compute", IR_ANY_COUNT, ARITHMETIC)                                             \
    X(OP_LOAD, "load", 1, READS_MEMORY | IS_LOOKUP)                                                \
    X(OP_LENGTH, "length", 1, READS_MEMORY | IS_LOOKUP)                                            \
    X(OP_SCAN, "scan", 3, READS_MEMORY)                                                            \
    X(OP_STORE, "store", 2, WRITES_MEMORY)                                                         \
    X(OP_MOVE, "move", 3, READS_MEMORY | WRITES_MEMORY)                                            \
    X(OP_FILL, "fill", 3, WRITES_MEMORY)                                                           \
    X(OP_ALLOCATE, "allocate", 1, 0)                                                               \
    X(OP_RELEASE, "release", 1, WRITES_MEMORY)                                                     \
    X(OP_EXPOSE, "expose", 1, IS_FREE)                                                             \
    X(OP_DESTINATION, "destination", 1, IS_FREE)                                                   \
    X(OP_CALL, "call", IR_ANY_COUNT, 0)                                                            \
    X(OP_OPAQUE, "opaque", IR_ANY_COUNT, 0)                                                        \
    X(OP_BRANCH, "branch", 1, IS_TERMINATOR)                                                       \
    X(OP_SWITCH, "switch", IR_ANY_COUNT, IS_TERMINATOR)                                            \
    X(OP_RETURN, "return", IR_ANY_COUNT, IS_TERMINATOR)

#define IR_ENUMERATOR(enumerator, spelling, operand_count, properties) enumerator,
enum ir_opcode { IR_OPCODES(IR_ENUMERATOR) OP_COUNT };
#undef IR_ENUMERATOR

extern const struct ir_opcode_row {
    const char *spelling;
    int operand_count;
    unsigned properties;
} ir_opcodes[OP_COUNT];

/* An instruction's id is also the id of its result. */
struct ir_instruction {
    enum ir_opcode opcode;
    struct scalar_type type;
    uint8_t access;        /* an access_class */
    uint8_t threads;       /* of a call: a call_threads */
    uint8_t routine;       /* the function of library/routines.h that it stands for, or 0 */
    uint8_t read_operand;  /* of such a call, a pointer that is only read through; or 0 */
    bool is_implicit;      /* it spells out part of another statement, and costs nothing */
    bool is_sensitive : 1; /* GCC would evaluate it on constants to another result than at run time
                            */
    bool is_removable : 1; /* GCC itself may remove this allocation or release */
    /* A load or store of a bit-field takes as many bits as its value's type has, from this one on.
     * Bits count up from the lowest of the first byte. */
    bool is_bits : 1;
    unsigned first_bit : 3;
    uint32_t region;    /* NO_ID for a constant, which may be used anywhere */
    uint32_t statement; /* the number by which a plan names it, or NO_ID */
    uint32_t operand_count;
    uint32_t *operands; /* a phi has one for each incoming edge, in their order */
    const char *name;   /* or null */
    union {
        struct value constant;
        struct {
            uint32_t size; /* the bytes of a load, store or array element */
            union {
                /* The elements that an index stays within, or 0; a parameter's index. */
                uint32_t count;
                uint32_t field; /* of a struct, if a load or store names one */
            };
            uint32_t type_size; /* of the struct or array that an access takes its pointer for */
        };
    };
};

struct ir_edge {
    uint32_t from, to;
    bool is_exceptional; /* taken when the region's last call does not return normally */
};

/* A basic block.  A branch leaves by its first edge if true, and otherwise by its second.  A switch
 * has the default first, then one edge for each case.  Any other region may take any edge. */
struct ir_region {
    id_vector instructions;
    id_vector incoming, outgoing; /* edges */
    double weight;                /* executions for each call of the function */
};

/* X(member, spelling) */
#define IR_FUNCTION_FLAGS(X)                                                                       \
    X(is_open, "open")               /* it has callers that are not direct calls in the module */  \
    X(is_main, "main")               /* the program starts here, and never comes back */           \
    X(is_untrusted, "untrusted")     /* calls may reach some other body */                         \
    X(is_replaceable, "replaceable") /* ... or one compiled elsewhere from the same source */      \
    X(is_sensitive, "sensitive")     /* its result depends on whether GCC knows its arguments */   \
    X(is_vague, "vague") /* the magnitude of its result depends on whether the call is direct */   \
    X(is_assertion, "assertion") /* the build may fail if a call of it remains */                  \
    X(is_trapping, "trapping")   /* a load that faults in it throws an exception */                \
    X(is_unique, "unique") /* its assembly defines a label, so it must not be inlined twice */     \
    X(is_dependent, "dependent") /* a check or an operand in it may rely on its being inlined */   \
    X(is_asserting, "asserting") /* ... and the build fails if that goes wrong */                  \
    X(is_absorbed, "absorbed")   /* GCC inlines it into its only caller */                         \
    X(is_dissolved, "dissolved") /* ... or perhaps, only because it has few calls */               \
    X(is_inlinable, "inlinable") /* ... or perhaps, as a small function */                         \
    X(is_inlined_if_alone, "inlined_if_alone") /* ... or if only one call is left */               \
    X(is_always_inlined, "always_inlined")     /* into every caller, whatever its size */          \
    X(is_discardable, "discardable") /* the link may fail if live code comes to name it */         \
    X(is_leaf, "leaf") /* it has no body, and calls none of the program's but its allocator */     \
    X(is_constructor, "constructor")                                                               \
    X(is_irregular, "irregular")        /* control may re-enter it through longjmp or the like */  \
    X(is_nonnull, "nonnull")            /* its address is not null */                              \
    X(is_even, "even")                  /* its address is */                                       \
    X(is_startup, "startup")            /* it runs once: before main, or as the main of C++ */     \
    X(is_for_size, "small")             /* it is optimized for size */                             \
    X(is_profiled, "profiled")          /* all its weights were measured */                        \
    X(has_pieces, "pieces")             /* an earlier round copied parts of it for constants */    \
    X(is_promoted, "promoted")          /* ... or copied loops behind tests for overlap */         \
    X(has_large_frame, "large_frame")   /* GCC would not add its locals to a small caller's */     \
    X(has_heavy_callee, "heavy_callee") /* it would be absorbed but for a callee's frame */        \
    X(is_cold, "cold")                                                                             \
    X(is_vectorized, "vectorized")               /* GCC vectorizes its loops */                    \
    X(is_seldom_vectorized, "seldom_vectorized") /* ... if that needs no second copy */            \
    X(is_requested, "requested")                 /* the source asks for it to be specialized */

#define IR_GLOBAL_FLAGS(X)                                                                         \
    X(is_constant, "constant")                                                                     \
    X(is_enclosed, "enclosed")     /* only the module's instructions can name it */                \
    X(is_unaliased, "unaliased")   /* no pointer leads to it */                                    \
    X(is_duplicated, "duplicated") /* each function that names it may get its own copy */          \
    X(is_nonnull, "nonnull")                                                                       \
    X(is_discardable, "discardable")                                                               \
    X(is_string, "string")

#define IR_MEMBER(member, spelling) bool member;

struct ir_function {
    const char *name;
    struct scalar_type result;
    IR_FUNCTION_FLAGS(IR_MEMBER)
    enum reason obstacle; /* why it must not be cloned or specialized in place */
    double calls;         /* as measured by a profile; negative without one */
    double unread_time; /* of one call, by GCC's estimate, if it has a body that we may not read */
    /* If it is a thunk, the function that it goes on to after adding this to its first argument. */
    uint32_t thunk_target;
    int64_t thunk_offset;
    id_vector parameters;
    VECTOR(struct ir_instruction) instructions;
    VECTOR(struct ir_region) regions; /* the entry comes first; a declaration has none */
    VECTOR(struct ir_edge) edges;
    VECTOR(struct observed_site) observed; /* at most one for each statement */
};

struct ir_global {
    const char *name;
    IR_GLOBAL_FLAGS(IR_MEMBER)
    uint32_t
        guard; /* of a function's static: the global that tells whether it is built, or NO_ID */
    uint32_t entry_size, entry_count;   /* if it is a constant array of structs; otherwise 0 */
    const struct contents *initializer; /* read it through ir_initializer */
};

#undef IR_MEMBER

struct member {
    const char *path; /* as in "->size" or ".taps[2]"; null if there is none */
    struct scalar_type type;
};

/* What a module may ask of whoever lifted it.  Each may be null. */
struct ir_source {
    void *owner;
    /* May add declarations and globals to the module. */
    const struct contents *(*initializer)(void *owner, uint32_t global);
    /* The member at the last offset, starting from a pointer parameter, or in a global if
     * `function` is NO_ID.  The offsets before it are those of pointers, which are followed. */
    struct member (*member)(void *owner, uint32_t function, uint32_t index, const int64_t *offsets,
                            uint32_t count);
};

struct ir_module {
    struct arena *arena;
    VECTOR(struct ir_function *) functions;
    VECTOR(struct ir_global *) globals;
    struct ir_source source;
};

/* How ids are spelled in dumps. */
struct names {
    const char *(*function)(const void *owner, uint32_t function);
    const char *(*global)(const void *owner, uint32_t global);
    const void *owner;
};

void value_print(struct value value, const struct names *names, FILE *out);

struct ir_function *ir_add_function(struct ir_module *module, const char *name);
struct ir_global *ir_add_global(struct ir_module *module, const char *name);
uint32_t ir_add_region(struct ir_module *module, struct ir_function *function, double weight);
void ir_add_edge(struct ir_module *module, struct ir_function *function, uint32_t from, uint32_t to,
                 bool is_exceptional);
uint32_t ir_add_constant(struct ir_module *module, struct ir_function *function,
                         struct scalar_type type, struct value value);

/* Appends to `region`, unless that is NO_ID.  The operands are copied. */
uint32_t ir_add_instruction(struct ir_module *module, struct ir_function *function, uint32_t region,
                            enum ir_opcode opcode, struct scalar_type type,
                            const uint32_t *operands, uint32_t operand_count);

/* Copies a finished body out of the arena that it grew in. */
void ir_move_body(struct arena *arena, struct ir_function *function);

const struct contents *ir_initializer(const struct ir_module *module, uint32_t global);
struct names ir_names(const struct ir_module *module);

static inline struct ir_instruction *ir_at(const struct ir_function *function, uint32_t id)
{
    return &function->instructions.items[id];
}

static inline struct ir_instruction *ir_operand(const struct ir_function *function,
                                                const struct ir_instruction *user, uint32_t index)
{
    return ir_at(function, user->operands[index]);
}

static inline bool ir_names_callee(const struct ir_function *function,
                                   const struct ir_instruction *call)
{
    return ir_operand(function, call, 0)->opcode == OP_CONSTANT;
}

static inline bool ir_is_integer(struct scalar_type type)
{
    return type.kind == IR_SIGNED || type.kind == IR_UNSIGNED;
}

/* Whether it has any of these properties. */
static inline bool ir_has(const struct ir_instruction *instruction, unsigned properties)
{
    return ir_opcodes[instruction->opcode].properties & properties;
}

static inline bool ir_is_access(const struct ir_instruction *instruction)
{
    return instruction->opcode == OP_LOAD || instruction->opcode == OP_STORE;
}

/* The global whose address the instruction is, or NO_ID. */
static inline uint32_t ir_named_global(const struct ir_instruction *instruction)
{
    return instruction->opcode == OP_CONSTANT && instruction->constant.kind == VALUE_GLOBAL
               ? instruction->constant.symbol
               : NO_ID;
}

static inline bool ir_is_null(const struct ir_instruction *instruction)
{
    return instruction->opcode == OP_CONSTANT &&
           value_equal(instruction->constant, value_integer(0));
}

/* An aggregate is passed as a pointer to a copy of it, and taken by an implicit parameter. */
static inline bool ir_is_by_value(const struct ir_instruction *argument)
{
    return argument->opcode == OP_ALLOCATE && argument->is_implicit;
}

/* Whether the result points into the same object as this operand. */
bool ir_carries_pointer(const struct ir_instruction *instruction, uint32_t operand);

/* How many of the region's first instructions are phis. */
uint32_t ir_phi_count(const struct ir_function *function, uint32_t region);

/* The region's branch, switch or return; null if it has none. */
const struct ir_instruction *ir_terminator(const struct ir_function *function, uint32_t region);

/* The last call of a region that has exceptional edges; otherwise NO_ID. */
uint32_t ir_unwinding_call(const struct ir_function *function, uint32_t region);

/* Whether the call certainly runs the body of function `callee`, with its arguments as they are. */
bool ir_call_enters(const struct ir_module *module, const struct ir_function *caller,
                    const struct ir_instruction *call, uint32_t callee);

/* The function that an instruction names as its callee and enters; otherwise NO_ID. */
uint32_t ir_direct_callee(const struct ir_module *module, const struct ir_function *caller,
                          const struct ir_instruction *instruction);

static inline bool ir_may_be_inlined(const struct ir_function *function)
{
    return function->is_absorbed || function->is_dissolved || function->is_inlinable;
}

#endif
