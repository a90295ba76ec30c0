/* Reads initializers and types, when the analyses first ask for them. */
#include "base/constants.h"
#include "base/variadic.h"
#include "lift/lift.h"

namespace
{

/* Of a larger table, only the beginning is known. */
constexpr size_t INITIALIZER_FACT_LIMIT = 4096;

/* Collects what an initializer spells out, and the ranges that it leaves to us to guess. */
class initializer_reader
{
public:
    explicit initializer_reader(program &all_symbols) : symbols(all_symbols) {}

    void read(tree initializer, int64_t offset, int64_t size);

    /* All that was not spelled out is zero. */
    std::vector<fact> finish(int64_t size);

private:
    program &symbols;
    std::vector<fact> facts;
    std::map<int64_t, uint8_t> packed; /* the bytes that bit-fields lie in */
    bool is_complete = true, has_unread_bits = false;

    void add(int64_t offset, int64_t size, value known)
    {
        facts.push_back(fact_make({offset, offset + size}, known));
    }

    void read_string(tree string, int64_t offset, int64_t size);
    void read_bits(tree member, int64_t first_bit, int64_t bits);
    void read_array(tree constructor, int64_t offset);
    void read_record(tree constructor, int64_t offset);
};

void initializer_reader::read_string(tree string, int64_t offset, int64_t size)
{
    int64_t length = MIN(size, int64_t(TREE_STRING_LENGTH(string)));
    for (int64_t i = 0; i < length && is_complete; i++) {
        add(offset + i, 1, value_integer(TREE_STRING_POINTER(string)[i]));
        is_complete = facts.size() < INITIALIZER_FACT_LIMIT;
    }
}

void initializer_reader::read_bits(tree member, int64_t first_bit, int64_t bits)
{
    bool is_read = TREE_CODE(member) == INTEGER_CST && bits <= 64 && !BYTES_BIG_ENDIAN;
    has_unread_bits |= !is_read;
    for (int64_t bit = 0; bit < bits; bit++)
        packed[(first_bit + bit) / BITS_PER_UNIT] |=
            (is_read && TREE_INT_CST_LOW(member) >> bit & 1) << (first_bit + bit) % BITS_PER_UNIT;
    is_complete &= packed.size() < INITIALIZER_FACT_LIMIT;
}

void initializer_reader::read_array(tree constructor, int64_t offset)
{
    tree type = TREE_TYPE(constructor);
    tree low = TYPE_DOMAIN(type) ? TYPE_MIN_VALUE(TYPE_DOMAIN(type)) : size_zero_node;
    int64_t size = int_size_in_bytes(TREE_TYPE(type));
    is_complete &= size > 0 && low && tree_fits_shwi_p(low);
    int64_t next = 0;
    unsigned i;
    tree index, element;
    FOR_EACH_CONSTRUCTOR_ELT (CONSTRUCTOR_ELTS(constructor), i, index, element) {
        bool is_range = index && TREE_CODE(index) == RANGE_EXPR;
        tree first = is_range ? TREE_OPERAND(index, 0) : index;
        tree last = is_range ? TREE_OPERAND(index, 1) : index;
        is_complete &= !index || (tree_fits_shwi_p(first) && tree_fits_shwi_p(last));
        if (!is_complete)
            return;
        if (index)
            next = tree_to_shwi(first) - tree_to_shwi(low);
        int64_t end = index ? tree_to_shwi(last) - tree_to_shwi(low) + 1 : next + 1;
        for (; next < end && is_complete && !initializer_zerop(element); next++)
            read(element, offset + next * size, size);
        next = end;
    }
}

void initializer_reader::read_record(tree constructor, int64_t offset)
{
    unsigned i;
    tree field, member;
    FOR_EACH_CONSTRUCTOR_ELT (CONSTRUCTOR_ELTS(constructor), i, field, member) {
        is_complete &= field && TREE_CODE(field) == FIELD_DECL && DECL_SIZE(field) &&
                       tree_fits_shwi_p(DECL_SIZE(field)) && tree_fits_shwi_p(bit_position(field));
        if (!is_complete)
            return;
        int64_t first_bit = int_bit_position(field), bits = tree_to_shwi(DECL_SIZE(field));
        int64_t start = first_bit / BITS_PER_UNIT;
        int64_t size = CEIL(first_bit + bits, BITS_PER_UNIT) - start;
        if (DECL_BIT_FIELD_TYPE(field))
            read_bits(member, offset * BITS_PER_UNIT + first_bit, bits);
        else
            read(member, offset + start, size);
    }
}

void initializer_reader::read(tree initializer, int64_t offset, int64_t size)
{
    is_complete &= facts.size() < INITIALIZER_FACT_LIMIT;
    tree type = TREE_TYPE(initializer);
    if (!is_complete || size <= 0)
        return;
    if (AGGREGATE_TYPE_P(type) && TYPE_REVERSE_STORAGE_ORDER(type)) {
        add(offset, size, value_unknown());
    } else if (TREE_CODE(initializer) == STRING_CST) {
        read_string(initializer, offset, size);
    } else if (TREE_CODE(initializer) == CONSTRUCTOR && TREE_CODE(type) == ARRAY_TYPE) {
        read_array(initializer, offset);
    } else if (TREE_CODE(initializer) == CONSTRUCTOR && RECORD_OR_UNION_TYPE_P(type)) {
        read_record(initializer, offset);
    } else {
        tree constant = canonicalize_constructor_val(unshare_expr(initializer), NULL_TREE);
        scalar_type scalar = lift_type(type);
        bool fits =
            constant && is_scalar(type) && int_size_in_bytes(type) == size &&
            (scalar.bits == size * BITS_PER_UNIT || (size == 1 && scalar.kind == IR_UNSIGNED));
        if (fits && TREE_CODE(constant) != INTEGER_CST)
            STRIP_NOPS(constant);
        is_complete &=
            TREE_CODE_CLASS(TREE_CODE(initializer)) != tcc_exceptional && !is_raw_data(initializer);
        add(offset, size, fits ? value_of(symbols, constant) : value_unknown());
    }
}

std::vector<fact> initializer_reader::finish(int64_t size)
{
    for (auto [offset, byte] : packed)
        add(offset, 1, is_complete && !has_unread_bits ? value_integer(byte) : value_unknown());
    std::stable_sort(facts.begin(), facts.end(),
                     [](const fact &a, const fact &b) { return a.range.start < b.range.start; });
    std::vector<fact> known;
    int64_t covered = 0;
    auto add_zeros_up_to = [&](int64_t end) {
        if (is_complete && covered < end)
            known.push_back(fact_make({covered, end}, value_integer(0)));
    };
    for (const fact &spelled : facts) {
        add_zeros_up_to(spelled.range.start);
        if (value_is_constant(spelled.value))
            known.push_back(spelled);
        covered = MAX(covered, spelled.range.end);
    }
    add_zeros_up_to(size);
    return known;
}

/* Null stands for all zeros, and error_mark_node for unknown. */
tree initializer_of(tree global, bool is_constant)
{
    if (TREE_CODE(global) == STRING_CST)
        return global;
    if (is_constant)
        return ctor_for_folding(global);
    varpool_node *node = varpool_node::get(global);
    return DECL_INITIAL(global) == error_mark_node && node->body_removed ? error_mark_node
                                                                         : node->get_constructor();
}

tree member_at(tree record, int64_t offset)
{
    for (tree field = TYPE_FIELDS(record); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && tree_fits_shwi_p(byte_position(field)) &&
            !(DECL_SIZE(field) && integer_zerop(DECL_SIZE(field))) &&
            int_byte_position(field) <= offset &&
            offset < int_byte_position(field) + int_size_in_bytes(TREE_TYPE(field)))
            return field;
    return NULL_TREE;
}

/* Adds the way to the scalar at this offset to the path.  Returns its type, or null. */
tree find_member(tree type, bool is_pointed_to, int64_t offset, std::string &path)
{
    for (size_t start = path.size(), depth = 0;; depth++) {
        bool is_array = TREE_CODE(type) == ARRAY_TYPE;
        if (is_array || (!depth && is_pointed_to && !RECORD_OR_UNION_TYPE_P(type))) {
            type = is_array ? TREE_TYPE(type) : type;
            int64_t size = int_size_in_bytes(type);
            if (size <= 0)
                return NULL_TREE;
            path += "[" + std::to_string(offset / size) + "]";
            offset %= size;
        } else if (tree field =
                       RECORD_OR_UNION_TYPE_P(type) ? member_at(type, offset) : NULL_TREE) {
            if (DECL_BIT_FIELD_TYPE(field))
                return NULL_TREE;
            if (DECL_NAME(field))
                path += (path.size() == start && is_pointed_to ? "->" : ".") +
                        std::string(IDENTIFIER_POINTER(DECL_NAME(field)));
            offset -= int_byte_position(field);
            type = TREE_TYPE(field);
        } else {
            return offset ? NULL_TREE : type;
        }
    }
}

} // namespace

const contents *lift_initializer(void *owner, uint32_t global)
{
    auto &lifted = *static_cast<lifted_module *>(owner);
    tree object = lifted.symbols.global(global);
    if (is_argument_table(object))
        return lift_argument_table(lifted, global);
    tree initializer = initializer_of(object, lifted.module.globals.items[global]->is_constant);
    int64_t size = int_size_in_bytes(TREE_TYPE(object));
    if (initializer == error_mark_node || size <= 0 || size >= OFFSET_LIMIT / 2)
        return &contents_unknown;

    initializer_reader reader(lifted.symbols);
    if (initializer)
        reader.read(initializer, 0, size);
    std::vector<fact> facts = reader.finish(size);
    lifted.declare_new_symbols();
    void *kept = arena_copy(lifted.module.arena, facts.data(), facts.size() * sizeof(fact));
    return contents_make(lifted.module.arena, static_cast<fact *>(kept), facts.size());
}

member lift_member(void *owner, uint32_t function, uint32_t index, const int64_t *offsets,
                   uint32_t count)
{
    auto &lifted = *static_cast<lifted_module *>(owner);
    if (function != NO_ID)
        lifted.symbols.statements(function);
    tree type = TREE_TYPE(
        function == NO_ID
            ? lifted.symbols.global(index)
            : chain_index(index, DECL_ARGUMENTS(lifted.symbols.function(function)->decl)));
    std::string path;
    for (uint32_t i = 0; type && i < count; i++) {
        bool is_pointer = (i || function != NO_ID) && POINTER_TYPE_P(type);
        type = i && !is_pointer
                   ? NULL_TREE
                   : find_member(is_pointer ? TREE_TYPE(type) : type, is_pointer, offsets[i], path);
    }
    return type ? member{arena_format(lifted.module.arena, "%s", path.c_str()), lift_type(type)}
                : member{};
}
