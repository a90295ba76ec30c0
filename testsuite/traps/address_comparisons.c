/* Different names can be one address, and a name can be null. */
#define VISIBLE __attribute__((noinline)) static

int table[2] = {1, 2};
extern int same_table[2] __attribute__((alias("table")));
extern int absent __attribute__((weak));
extern void absent_function(void) __attribute__((weak));

int function(void)
{
    return 1;
}
int same_function(void) __attribute__((alias("function")));

VISIBLE int equal(const void *a, const void *b)
{
    return a == b;
}

VISIBLE int call_if_present(void (*f)(void))
{
    if (f)
        f();
    return f != 0;
}

VISIBLE long span(const char *begin, const char *end)
{
    long count = 0;
    while (begin != end && count < 100)
        begin++, count++;
    return count;
}

__attribute__((noipa)) static const void *hide(const void *p)
{
    return p;
}

int main(void)
{
    const char *text = "literal";
    if (!equal(table, same_table) || !equal((const void *)function, (const void *)same_function))
        return 1;
    if (!equal(&absent, 0) || call_if_present(absent_function))
        return 2;
    if (span(text, hide(text + 5)) != 5 || span(text + 1, text + 8) != 7)
        return 3;
    return 0;
}
