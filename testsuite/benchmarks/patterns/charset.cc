// A tokenizer takes its delimiters as a string_view literal and calls find_first_of, which is one
// memchr call for each character.
#include <cstdio>
#include <string>
#include <string_view>
#ifdef BY_HAND
template <char... C> __attribute__((noinline)) static unsigned fields(std::string_view text)
{
    auto find = [&](size_t at) {
        for (; at < text.size(); at++)
            if (((text[at] == C) || ...))
                return at;
        return text.npos;
    };
#else
__attribute__((noinline)) static unsigned fields(std::string_view text, std::string_view stops)
{
    auto find = [&](size_t at) { return text.find_first_of(stops, at); };
#endif
    unsigned sum = 0;
    for (size_t at = 0, end; (end = find(at)) != text.npos; at = end + 1)
        sum = sum * 3 + (end - at);
    return sum;
}
int main(int argc, char **)
{
    std::string text;
    for (int i = argc; i < 200; i++)
        text += "docs.example.org/some/longer/path" + std::to_string(i) +
                "?key=value&other=thing#part ";
    unsigned sum = 0;
    for (int r = 0; r < 2000; r++) {
        text[r * 5] ^= 1;
#ifdef BY_HAND
        sum += fields<'/', '?', '#'>(text) + fields<'&', '='>(text);
#else
        sum += fields(text, "/?#") + fields(text, "&=");
#endif
    }
    printf("%u\n", sum);
}
