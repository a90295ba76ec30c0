/* Computed goto through a static label table, which belongs to one copy of the function. */
enum { ADD, DIVIDE, LOOP, STOP };

__attribute__((noinline)) static unsigned interpret(const unsigned char *code, unsigned k,
                                                    unsigned n)
{
    static void *const table[] = {&&add, &&divide, &&loop, &&stop};
    const unsigned char *pc = code;
    unsigned acc = 0;
    goto *table[*pc++];
add:
    acc += k;
    goto *table[*pc++];
divide:
    acc /= k;
    goto *table[*pc++];
loop:
    if (--n)
        pc = code;
    goto *table[*pc++];
stop:
    return acc;
}

int main(int argc, char **argv)
{
    static const unsigned char twice[] = {ADD, ADD, LOOP, STOP},
                               count[] = {ADD, LOOP, DIVIDE, STOP};
    unsigned n = 999 + (unsigned)argc;
    (void)argv;
    if (interpret(twice, 3, n) != 6000 || interpret(twice, 5, n) != 10000)
        return 1;
    return interpret(count, 7, n) != 1000 ? 2 : 0;
}
