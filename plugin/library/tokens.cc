#include "library/tokens.h"

/* An escape is one of \t and \n, or three octal digits. */
static unsigned char read_character(const char *&at)
{
    if (*at++ != '\\')
        return at[-1];
    if (!ISDIGIT(*at))
        return *at++ == 't' ? '\t' : '\n';
    at += 3;
    return (at[-3] - '0') * 64 + (at[-2] - '0') * 8 + (at[-1] - '0');
}

std::vector<token> split_tokens(const char *source)
{
    std::vector<token> tokens;
    for (const char *at = source; *(at += strspn(at, " \n"));) {
        const char *start = at;
        if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (startswith(at, "/*")) {
            at = strstr(at, "*/") + 2;
        } else if (ISDIGIT(*at)) {
            tokens.push_back({token::NUMBER, "", strtoull(start, const_cast<char **>(&at), 0)});
        } else if (*at == '\'') {
            tokens.push_back({token::NUMBER, "", read_character(++at)});
            at++;
        } else if (*at == '"') {
            if (tokens.empty() || tokens.back().kind != token::STRING)
                tokens.push_back({token::STRING, "", 0});
            for (at++; *at != '"';)
                tokens.back().text += char(read_character(at));
            at++;
        } else if (ISIDST(*at)) {
            while (ISIDNUM(*at))
                at++;
            tokens.push_back({token::WORD, {start, at}, 0});
        } else {
            bool is_doubled = at[1] == *at && strchr("+-&|<>", *at);
            at += is_doubled || (at[1] == '=' && strchr("+-*/%&|^<>=!", *at)) ? 2 : 1;
            tokens.push_back({token::PUNCTUATION, {start, at}, 0});
        }
    }
    tokens.push_back({token::END, "", 0});
    return tokens;
}
