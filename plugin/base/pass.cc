/* Places our passes after GCC's "profile_estimate": late enough to keep its indirect call
 * promotion, and ahead of ipa-cp and the inliner, which then work on the clones. */
#include "base/pass.h"

#include "base/warnings.h"
#include "timevar.h"

namespace
{

class ramet_pass : public ipa_opt_pass_d
{
public:
    ramet_pass(const char *pass_name, unsigned (*body)())
        : ipa_opt_pass_d({IPA_PASS, pass_name, OPTGROUP_IPA, TV_NONE, 0, 0, 0, 0, 0}, g, nullptr,
                         nullptr, nullptr, nullptr, nullptr, nullptr, 0, silence_if_changed,
                         nullptr),
          run(body)
    {
        /* -fprofile-report crashes on a transform whose pass is numbered after GCC's own. */
        if (profile_report)
            function_transform = nullptr;
    }

    /* A link line need not repeat -O: each function carries its own level. */
    bool gate(function *) override
    {
        return !flag_ltrans && (optimize || in_lto_p) && !seen_error() && !is_reference();
    }

    unsigned execute(function *) override
    {
        if (g_timer)
            g_timer->push_client_item(name);
        unsigned todo = run();
        if (g_timer)
            g_timer->pop_client_item();
        return todo;
    }

private:
    unsigned (*run)();
};

} // namespace

void add_ipa_pass(const char *plugin_name, const char *pass_name, unsigned (*run)())
{
    static const char *previous = "profile_estimate";
    register_pass_info position = {new ramet_pass(pass_name, run), previous, 1,
                                   PASS_POS_INSERT_AFTER};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
    previous = pass_name;
}

void add_last_ipa_pass(const char *plugin_name, const char *pass_name, unsigned (*run)())
{
    register_pass_info position = {new ramet_pass(pass_name, run), "comdats", 1,
                                   PASS_POS_INSERT_AFTER};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}
