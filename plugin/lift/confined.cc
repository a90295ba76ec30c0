#include "lift/confined.h"

namespace
{

/* More than any target's mutex takes. */
constexpr uint32_t LOCK_SIZE_LIMIT = 64;

/* What a std::string has besides its pointer and its length. */
constexpr uint32_t SHORT_STRING_SIZE = 16;

/* Null unless the call names a function that the program does not define. */
const char *library_callee(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
    node = node ? node->ultimate_alias_target() : nullptr;
    return node && DECL_EXTERNAL(node->decl) ? node->asm_name() : nullptr;
}

bool is_string_member(const char *name)
{
    return startswith(name, "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE") ||
           startswith(name, "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE");
}

bool points_to_string(tree type)
{
    tree name = POINTER_TYPE_P(type) && TREE_CODE(TREE_TYPE(type)) == RECORD_TYPE
                    ? TYPE_IDENTIFIER(TYPE_MAIN_VARIANT(TREE_TYPE(type)))
                    : NULL_TREE;
    return name && id_equal(name, "basic_string");
}

/* Through any pointers. */
bool is_hash_table_part(tree type)
{
    while (POINTER_TYPE_P(type))
        type = TREE_TYPE(type);
    tree name =
        TREE_CODE(type) == RECORD_TYPE ? TYPE_IDENTIFIER(TYPE_MAIN_VARIANT(type)) : NULL_TREE;
    return name && (id_equal(name, "_Hash_node_base") || id_equal(name, "_Prime_rehash_policy"));
}

/* Whether the statement, and all that it hands the pointer on to, take it for a hash table's. */
bool is_used_by_hash_table(gimple *user, tree pointer, std::set<tree> &seen)
{
    if (is_gimple_debug(user) || is_a<gcond *>(user))
        return true;
    if (is_a<greturn *>(user))
        return is_hash_table_part(TREE_TYPE(DECL_RESULT(cfun->decl)));
    if (auto *call = dyn_cast<gcall *>(user)) {
        const char *name = library_callee(call);
        return gimple_call_operator_delete_p(call) ||
               (name && strstr(name, "_Prime_rehash_policy"));
    }
    if (!is_a<gphi *>(user) && !is_gimple_assign(user))
        return false;
    if (gimple_vuse(user)) {
        tree left = gimple_assign_lhs(user), right = gimple_assign_rhs1(user);
        auto is_foreign_access = [&](tree reference) {
            tree base = REFERENCE_CLASS_P(reference) ? get_base_address(reference) : NULL_TREE;
            return base && TREE_CODE(base) == MEM_REF && TREE_OPERAND(base, 0) == pointer &&
                   !is_hash_table_part(TREE_TYPE(base));
        };
        return !is_foreign_access(left) && !is_foreign_access(right) &&
               (right != pointer || is_hash_table_part(TREE_TYPE(left)));
    }
    tree result = is_a<gphi *>(user) ? gimple_phi_result(user) : gimple_assign_lhs(user);
    if (TREE_CODE(TREE_TYPE(result)) == BOOLEAN_TYPE || !seen.insert(result).second)
        return true;
    if (TREE_CODE(result) != SSA_NAME || !POINTER_TYPE_P(TREE_TYPE(result)))
        return false;
    imm_use_iterator uses;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, uses, result)
        if (!is_used_by_hash_table(USE_STMT(use), result, seen))
            return false;
    return true;
}

} // namespace

/* GCC may use one address for another of the same value, even that of an object which has taken the
 * container's place.  Until it has inlined, it does not do so for a member at offset 0.  For the
 * others, which are a hash table's, only the uses tell. */
std::pair<tree, uint32_t> confining_member(tree address, gimple *user)
{
    tree reference = TREE_OPERAND(address, 0);
    static const std::set<std::string> members = {"_M_local_buf", "_M_header", "_M_single_bucket",
                                                  "_M_before_begin", "_M_rehash_policy"};
    for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0)) {
        tree name = TREE_CODE(reference) == COMPONENT_REF ? DECL_NAME(TREE_OPERAND(reference, 1))
                                                          : NULL_TREE;
        if (!name || !members.count(IDENTIFIER_POINTER(name)))
            continue;
        tree field = TREE_OPERAND(reference, 1), owner = TYPE_IDENTIFIER(DECL_CONTEXT(field));
        if (id_equal(name, "_M_header") && !(owner && id_equal(owner, "_Rb_tree_header")))
            continue;
        bool is_first = integer_zerop(byte_position(field));
        int64_t size = int_size_in_bytes(is_first ? DECL_CONTEXT(field) : TREE_TYPE(field));
        std::set<tree> seen;
        bool is_inner = is_first ? id_equal(name, "_M_header") || id_equal(name, "_M_local_buf")
                                 : is_used_by_hash_table(user, address, seen);
        if (size > 0 && is_inner)
            return {reference, uint32_t(size)};
    }
    return {NULL_TREE, 0};
}

uint32_t confining_size(const gcall *call, unsigned argument)
{
    const char *name = library_callee(call);
    tree parameter = name ? TYPE_ARG_TYPES(gimple_call_fntype(call)) : NULL_TREE;
    for (unsigned i = 0; parameter && i < argument; i++)
        parameter = TREE_CHAIN(parameter);
    if (!parameter || !POINTER_TYPE_P(TREE_VALUE(parameter)))
        return 0;
    if (points_to_string(TREE_VALUE(parameter)) &&
        (is_string_member(name) || startswith(name, "_ZSt7getlineIcSt11char_traitsIcESaIcEE") ||
         startswith(name, "_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostream")))
        return 2 * POINTER_SIZE_UNITS + SHORT_STRING_SIZE;
    if (argument)
        return 0;
    if (startswith(name, "pthread_mutex_") || startswith(name, "pthread_rwlock_")) {
        int64_t size = int_size_in_bytes(TREE_TYPE(TREE_VALUE(parameter)));
        return size > 0 ? size : LOCK_SIZE_LIMIT;
    }
    /* The name of an atomic operation ends in its size. */
    bool is_atomic = gimple_call_builtin_p(call, BUILT_IN_NORMAL) &&
                     (startswith(name, "__atomic_") || startswith(name, "__sync_"));
    return is_atomic ? strtoul(strrchr(name, '_') + 1, nullptr, 10) : 0;
}

bool returns_its_string(const gcall *call)
{
    const char *name = library_callee(call);
    return name && is_string_member(name) && confining_size(call, 0) &&
           points_to_string(gimple_call_return_type(call));
}
