/* A recursive descent parser that writes code as it goes.  An inline function is parsed again at
 * each call.  A `const` name stands for its value, so constants fold at once, and any other
 * function gets an instance for the constants that its `const` parameters are given. */
#include "library/compiler.h"

#include "library/bodies_text.h"
#include "library/externals.h"
#include "library/recognize.h"
#include "library/tokens.h"
#include "library/writer.h"

namespace
{

/* Of leaving a loop at its test. */
constexpr double LOOP_EXIT_ODDS = 0.2;

const struct {
    const char *spelling;
    int precedence;
    tree_code code;
} binary_operators[] = {{"|", 1, BIT_IOR_EXPR},  {"^", 2, BIT_XOR_EXPR}, {"&", 3, BIT_AND_EXPR},
                        {"==", 4, EQ_EXPR},      {"!=", 4, NE_EXPR},     {"<", 5, LT_EXPR},
                        {"<=", 5, LE_EXPR},      {">", 5, GT_EXPR},      {">=", 5, GE_EXPR},
                        {"<<", 6, LSHIFT_EXPR},  {">>", 6, RSHIFT_EXPR}, {"+", 7, PLUS_EXPR},
                        {"-", 7, MINUS_EXPR},    {"*", 8, MULT_EXPR},    {"/", 8, TRUNC_DIV_EXPR},
                        {"%", 8, TRUNC_MOD_EXPR}};

/* Each function of the bodies, at the token after `static`. */
const std::map<std::string, const token *> &body_index()
{
    static const std::vector<token> tokens = split_tokens(bodies_text);
    static const std::map<std::string, const token *> index = [] {
        std::map<std::string, const token *> found;
        for (const token &each : tokens)
            if (each.is("static")) {
                const token *name = &each;
                while (!name[1].is("("))
                    name++;
                found[name->text] = &each + 1;
            }
        return found;
    }();
    return index;
}

/* Null if the word names no type. */
tree named_type(const token &word)
{
    const char *name = word.kind == token::WORD ? word.text.c_str() : "";
    unsigned bits = 0;
    bool is_unsigned = *name == 'u';
    if (sscanf(name + is_unsigned, "int%u_t", &bits) == 1)
        return build_nonstandard_integer_type(bits, is_unsigned);
    return word.is("void")         ? void_type_node
           : word.is("char")       ? unsigned_char_type_node
           : word.is("int")        ? integer_type_node
           : word.is("size_t")     ? size_type_node
           : word.is("comparator") ? ptr_type_node
                                   : NULL_TREE;
}

tree byte_pointer_type()
{
    return build_pointer_type(unsigned_char_type_node);
}

tree plain_type(tree type)
{
    return POINTER_TYPE_P(type) ? byte_pointer_type()
           : VOID_TYPE_P(type)
               ? void_type_node
               : build_nonstandard_integer_type(TYPE_PRECISION(type), TYPE_UNSIGNED(type));
}

operand integer(uint64_t value)
{
    tree type = value <= INT32_MAX ? integer_type_node : uint64_type_node;
    return {type, build_int_cstu(type, value)};
}

/* Functions for callers with other options are kept apart, so that each can be inlined. */
std::string options_key(tree function)
{
    return std::to_string(uintptr_t(DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function))) + " " +
           std::to_string(uintptr_t(DECL_FUNCTION_SPECIFIC_TARGET(function))) + " ";
}

struct declarator {
    tree type;
    bool is_constant;
    std::string name;
};

} // namespace

/* Writes one function. */
class body_parser
{
public:
    body_parser(expansion_compiler &owner, const char *name, tree result,
                const std::vector<tree> &parameters, tree caller, bool is_nothrow)
        : compiler(owner), like(caller), out(name, result, parameters, caller)
    {
        TREE_NOTHROW(out.declaration) = is_nothrow;
        mark_as_expansion(out.declaration);
    }

    tree write_expansion(const gcall *call, const expansion_source &source);

private:
    /* The function being parsed, which may be an inlined one. */
    struct frame {
        const token *at;
        std::vector<std::pair<std::string, operand>> names;
        operand result;
        basic_block exit, on_break, on_continue;
    };

    expansion_compiler &compiler;
    tree like;
    function_writer out;
    frame now = {};
    basic_block library = nullptr;
    double library_odds = 0;

    bool accept(const char *spelling) { return now.at->is(spelling) && now.at++; }
    void expect(const char *spelling);
    bool is_at_type() const { return now.at->is("const") || named_type(*now.at); }
    declarator parse_declarator();
    void declare(const declarator &name, const operand &initial);
    std::vector<declarator> parse_parameters();

    operand parse_body(tree result);
    operand call_body(const token *definition, const std::vector<operand> &given);
    operand call_instance(const declarator &function, const std::vector<declarator> &parameters,
                          const std::vector<operand> &given);
    operand parse_call(const std::string &name);
    operand parse_primary();
    operand parse_unary();
    operand parse_binary(int least = 1);
    void parse_logic(operand first, basic_block if_true, basic_block if_false);
    operand parse_choice();
    operand parse_expression();

    void parse_if();
    void parse_loop_body(basic_block body, basic_block on_continue, basic_block on_break);
    void parse_for(bool is_while);
    void parse_do();
    void parse_statement();
};

void body_parser::expect(const char *spelling)
{
    if (!accept(spelling))
        internal_error("ramet: a library body has %qs in place of %qs", now.at->text.c_str(),
                       spelling);
}

/* The name may be absent. */
declarator body_parser::parse_declarator()
{
    bool is_constant = accept("const");
    tree type = named_type(*now.at++);
    gcc_assert(type);
    while (accept("*")) {
        type = build_pointer_type(type);
        is_constant = accept("const");
    }
    return {type, is_constant, now.at->kind == token::WORD ? now.at++->text : ""};
}

void body_parser::declare(const declarator &name, const operand &initial)
{
    operand named =
        name.is_constant ? out.convert(initial, name.type) : out.new_variable(name.type);
    if (!name.is_constant)
        out.write(named, initial);
    now.names.emplace_back(name.name, named);
}

std::vector<declarator> body_parser::parse_parameters()
{
    std::vector<declarator> parameters;
    expect("(");
    do
        parameters.push_back(parse_declarator());
    while (accept(","));
    expect(")");
    parameters.resize(VOID_TYPE_P(parameters[0].type) ? 0 : parameters.size());
    return parameters;
}

operand body_parser::parse_body(tree result)
{
    now.result = out.new_variable(result);
    now.exit = out.new_block();
    parse_statement();
    out.jump(now.exit);
    out.enter(now.exit);
    return out.read(now.result);
}

operand body_parser::call_body(const token *definition, const std::vector<operand> &given)
{
    frame caller = std::exchange(now, {definition, {}, {}, nullptr, nullptr, nullptr});
    bool is_inline = accept("inline");
    declarator function = parse_declarator();
    std::vector<declarator> parameters = parse_parameters();
    gcc_assert(parameters.size() == given.size());
    for (size_t i = 0; is_inline && i < given.size(); i++)
        declare(parameters[i], given[i]);
    operand result =
        is_inline ? parse_body(function.type) : call_instance(function, parameters, given);
    now = std::move(caller);
    return result;
}

operand body_parser::call_instance(const declarator &function,
                                   const std::vector<declarator> &parameters,
                                   const std::vector<operand> &given)
{
    auto is_bound = [&](size_t i) {
        return parameters[i].is_constant && TREE_CONSTANT(given[i].value);
    };
    std::string key =
        options_key(like) + function.name + (TREE_NOTHROW(out.declaration) ? "" : "!");
    std::vector<tree> types;
    std::vector<operand> passed;
    for (size_t i = 0; i < given.size(); i++) {
        tree value = given[i].value;
        key += " " + (!is_bound(i) ? ""
                      : TREE_CODE(value) == ADDR_EXPR
                          ? std::to_string(DECL_UID(TREE_OPERAND(value, 0)))
                          : std::to_string(TREE_INT_CST_LOW(value)));
        if (!is_bound(i)) {
            types.push_back(parameters[i].type);
            passed.push_back(given[i]);
        }
    }
    tree &instance = compiler.functions[key];
    if (!instance) {
        body_parser callee(compiler, function.name.c_str(), function.type, types, like,
                           TREE_NOTHROW(out.declaration));
        instance = callee.out.declaration;
        callee.now.at = now.at;
        for (size_t i = 0, next = 0; i < given.size(); i++)
            callee.declare(parameters[i],
                           is_bound(i) ? given[i]
                                       : operand{parameters[i].type, callee.out.arguments[next++]});
        callee.out.leave(callee.parse_body(function.type));
        compiler.unfinished.push_back(cgraph_node::get(instance));
    }
    /* GCC would copy a recursion into itself, or show the comparator a constant context. */
    if (instance == out.declaration && !DECL_UNINLINABLE(instance)) {
        DECL_UNINLINABLE(instance) = true;
        DECL_ATTRIBUTES(instance) =
            tree_cons(get_identifier("noclone"), NULL_TREE, DECL_ATTRIBUTES(instance));
    }
    return out.call(instance, passed);
}

operand body_parser::parse_call(const std::string &name)
{
    if (name == "address_of") {
        tree address = symbol_address(now.at++->text.c_str());
        expect(")");
        operand held = out.new_variable(ptr_type_node);
        out.write(held, {ptr_type_node, address});
        return out.convert(held, size_type_node);
    }
    std::vector<operand> given;
    while (!accept(")")) {
        given.push_back(out.read(parse_expression()));
        accept(",");
    }
    if (name == "use_library") {
        out.jump(library);
        return {void_type_node, NULL_TREE};
    }
    for (const auto &[known, pointer] : now.names)
        if (known == name)
            return out.call(TREE_OPERAND(pointer.value, 0), given);
    auto body = body_index().find(name);
    return body == body_index().end() ? out.call(external_function(name.c_str()), given)
                                      : call_body(body->second, given);
}

operand body_parser::parse_primary()
{
    const token &first = *now.at++;
    if (first.kind == token::NUMBER)
        return integer(first.number);
    if (first.kind == token::STRING)
        return {byte_pointer_type(),
                build_string_literal(first.text.size() + 1, first.text.c_str())};
    if (first.is("(")) {
        operand inner = parse_expression();
        expect(")");
        return inner;
    }
    if (first.is("sizeof") && accept("(")) {
        operand size = {sizetype, TYPE_SIZE_UNIT(parse_declarator().type)};
        expect(")");
        return out.convert(size, size_type_node);
    }
    if (accept("("))
        return parse_call(first.text);
    for (auto name = now.names.rbegin(); name != now.names.rend(); ++name)
        if (name->first == first.text)
            return name->second;
    internal_error("ramet: a library body has the unknown name %qs", first.text.c_str());
}

operand body_parser::parse_unary()
{
    auto step = [&](const operand &place, const operand &before, const token &sign) {
        operand after = out.binary(sign.is("++") ? PLUS_EXPR : MINUS_EXPR, before, integer(1));
        out.write(place, after);
        return after;
    };
    const token &first = *now.at;
    if (accept("++") || accept("--")) {
        operand place = parse_unary();
        return step(place, place, first);
    }
    if (accept("-"))
        return out.unary(NEGATE_EXPR, parse_unary());
    if (accept("!"))
        return out.binary(EQ_EXPR, parse_unary(), integer(0));
    if (accept("*"))
        return out.dereference(parse_unary());
    if (accept("&")) {
        operand variable = parse_unary();
        tree type = build_pointer_type(variable.type);
        return {type, build1(ADDR_EXPR, type, variable.value)};
    }
    if (first.is("(") && (now.at[1].is("const") || named_type(now.at[1]))) {
        now.at++;
        tree type = parse_declarator().type;
        expect(")");
        return out.convert(parse_unary(), type);
    }

    operand result = parse_primary();
    while (accept("[")) {
        result = out.dereference(out.binary(PLUS_EXPR, result, parse_expression()));
        expect("]");
    }
    if (!accept("++") && !accept("--"))
        return result;
    operand before = out.read(result);
    step(result, before, now.at[-1]);
    return before;
}

operand body_parser::parse_binary(int least)
{
    operand left = parse_unary();
    for (;;) {
        auto found = std::find_if(std::begin(binary_operators), std::end(binary_operators),
                                  [&](const auto &each) { return now.at->is(each.spelling); });
        if (found == std::end(binary_operators) || found->precedence < least)
            return left;
        now.at++;
        left = out.read(left);
        left = out.binary(found->code, left, parse_binary(found->precedence + 1));
    }
}

/* The rest of a condition with && and ||. */
void body_parser::parse_logic(operand first, basic_block if_true, basic_block if_false)
{
    basic_block alternative = out.new_block();
    while (accept("&&")) {
        basic_block next = out.new_block();
        out.branch(first, next, alternative);
        out.enter(next);
        first = parse_binary();
    }
    bool has_more = accept("||");
    out.branch(first, if_true, has_more ? alternative : if_false);
    out.enter(alternative);
    if (has_more)
        parse_logic(parse_binary(), if_true, if_false);
    else
        out.jump(if_false);
}

/* The result of ?: has the type of its first arm, or of the second if that is wider. */
operand body_parser::parse_choice()
{
    operand first = parse_binary();
    if (!now.at->is("?") && !now.at->is("&&") && !now.at->is("||"))
        return first;
    bool is_decided =
        now.at->is("?") && TREE_CODE(first.value) == INTEGER_CST && first.place == operand::VALUE;
    basic_block starts[] = {out.new_block(), out.new_block()}, ends[2], join = out.new_block();
    parse_logic(first, starts[0], starts[1]);
    bool has_arms = accept("?");
    operand arms[2];
    for (int i = 0; i < 2; i++) {
        out.enter(starts[i]);
        arms[i] = !has_arms ? integer(!i) : out.read(parse_choice());
        if (has_arms && !i)
            expect(":");
        out.jump(ends[i] = out.new_block());
    }
    tree type = arms[TYPE_PRECISION(arms[1].type) > TYPE_PRECISION(arms[0].type)].type;
    operand result = out.new_variable(type);
    for (int i = 0; i < 2; i++) {
        out.enter(ends[i]);
        out.write(result, arms[i]);
        out.jump(join);
    }
    out.enter(join);
    return is_decided ? out.convert(arms[integer_zerop(first.value)], type) : result;
}

operand body_parser::parse_expression()
{
    operand target = parse_choice();
    if (accept("=")) {
        out.write(target, parse_expression());
        return target;
    }
    for (const auto &each : binary_operators)
        if (accept((each.spelling + std::string("=")).c_str())) {
            out.write(target, out.binary(each.code, target, parse_expression()));
            break;
        }
    return target;
}

void body_parser::parse_if()
{
    basic_block if_true = out.new_block(), if_false = out.new_block(), join = out.new_block();
    expect("(");
    parse_logic(parse_binary(), if_true, if_false);
    expect(")");
    if (now.at->is("use_library"))
        set_odds(if_true, library_odds);
    out.enter(if_true);
    parse_statement();
    out.jump(join);
    out.enter(if_false);
    if (accept("else"))
        parse_statement();
    out.jump(join);
    out.enter(join);
}

void body_parser::parse_loop_body(basic_block body, basic_block on_continue, basic_block on_break)
{
    std::swap(now.on_continue, on_continue);
    std::swap(now.on_break, on_break);
    out.enter(body);
    parse_statement();
    out.jump(now.on_continue);
    now.on_continue = on_continue;
    now.on_break = on_break;
}

void body_parser::parse_for(bool is_while)
{
    basic_block test = out.new_block(), body = out.new_block(), step = out.new_block(),
                end = out.new_block();
    expect("(");
    if (!is_while)
        parse_statement();
    out.jump(test);
    out.enter(test);
    parse_logic(parse_binary(), body, end);
    set_odds(end, LOOP_EXIT_ODDS);
    out.enter(step);
    if (accept(";"))
        parse_expression();
    expect(")");
    out.jump(test);
    parse_loop_body(body, step, end);
    out.enter(end);
}

void body_parser::parse_do()
{
    basic_block body = out.new_block(), test = out.new_block(), end = out.new_block();
    out.jump(body);
    parse_loop_body(body, test, end);
    out.enter(test);
    expect("while");
    expect("(");
    parse_logic(parse_binary(), body, end);
    set_odds(body, 1 - LOOP_EXIT_ODDS);
    expect(")");
    out.enter(end);
}

void body_parser::parse_statement()
{
    if (accept("{")) {
        size_t outer = now.names.size();
        while (!accept("}"))
            parse_statement();
        return now.names.resize(outer);
    }
    if (accept("if"))
        return parse_if();
    if (accept("for") || accept("while"))
        return parse_for(now.at[-1].is("while"));

    if (accept("do")) {
        parse_do();
    } else if (accept("break") || accept("continue")) {
        out.jump(now.at[-1].is("break") ? now.on_break : now.on_continue);
    } else if (accept("return")) {
        if (!now.at->is(";"))
            out.write(now.result, parse_expression());
        out.jump(now.exit);
    } else if (is_at_type()) {
        declarator name = parse_declarator();
        if (accept("[")) {
            now.names.emplace_back(name.name, out.new_array(name.type, now.at++->number));
            expect("]");
        } else {
            expect("=");
            declare(name, parse_expression());
        }
    } else if (!now.at->is(";")) {
        parse_expression();
    }
    expect(";");
}

tree body_parser::write_expansion(const gcall *call, const expansion_source &source)
{
    std::vector<token> tokens = split_tokens(("{" + std::string(source.code) + "}").c_str());
    std::vector<operand> arguments;
    now.at = tokens.data();
    for (tree argument : out.arguments) {
        arguments.push_back({TREE_TYPE(argument), argument});
        now.names.emplace_back("a" + std::to_string(now.names.size()), arguments.back());
    }
    if (source.callback)
        now.names.emplace_back("callback",
                               operand{ptr_type_node, build_fold_addr_expr(source.callback)});
    library = out.new_block();
    library_odds = std::clamp(1 - source.odds, 0.01, 0.9);
    out.leave(parse_body(TREE_TYPE(TREE_TYPE(out.declaration))));

    out.enter(library);
    operand result = source.is_gauge ? integer(0) : out.call(gimple_call_fndecl(call), arguments);
    if (!VOID_TYPE_P(now.result.type))
        out.write(now.result, result);
    out.jump(now.exit);

    DECL_PURE_P(out.declaration) = source.is_gauge || (gimple_call_flags(call) & ECF_PURE);
    DECL_DISREGARD_INLINE_LIMITS(out.declaration) = source.is_inlined;
    compiler.unfinished.push_back(cgraph_node::get(out.declaration));
    return out.declaration;
}

tree expansion_compiler::compile(const gcall *call, const expansion_source &source)
{
    bool is_nothrow = source.is_gauge || gimple_call_flags(call) & ECF_NOTHROW;
    std::string key = options_key(cfun->decl) + source.code;
    for (unsigned part : {DECL_UID(gimple_call_fndecl(call)), unsigned(source.odds * 10),
                          source.callback ? DECL_UID(source.callback) : 0, unsigned(is_nothrow)})
        key += " " + std::to_string(part);
    std::vector<tree> types;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        types.push_back(plain_type(TREE_TYPE(gimple_call_arg(call, i))));
        key += " " + std::to_string(TYPE_UID(types.back()));
    }
    tree &function = functions[key];
    if (!function) {
        tree result =
            source.is_gauge ? integer_type_node : plain_type(gimple_call_return_type(call));
        function = body_parser(*this, routine_name(call), result, types, cfun->decl, is_nothrow)
                       .write_expansion(call, source);
    }
    return function;
}
