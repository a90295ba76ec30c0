/* Shared memory is given a constant, and something changes it before it is read. */
#define APART __attribute__((noinline)) static
struct job {
    unsigned size;
};
static struct job global, *kept;

__attribute__((noipa)) static struct job *hide(struct job *j)
{
    return kept = j;
}
__attribute__((noipa)) static void unseen(void)
{
    kept->size = 3;
}
APART unsigned share(const struct job *j)
{
    return 1200 / j->size;
}
APART unsigned seen(void)
{
    kept->size = 3;
    return 0;
}
APART unsigned share_after(const struct job *j, struct job *other)
{
    other->size = 3;
    return 1200 / j->size;
}

#define CASE(j, change)                                                                            \
    do {                                                                                           \
        struct job *alias = hide(j);                                                               \
        (void)alias;                                                                               \
        (j)->size = 2;                                                                             \
        change;                                                                                    \
        if (share(j) != 400)                                                                       \
            return __LINE__;                                                                       \
    } while (0)

int main(void)
{
    struct job local, *pointer = hide(&global);
    CASE(&local, alias->size = 3);
    CASE(&local, unseen());
    CASE(&local, if (seen()) return 1);
    CASE(&global, pointer->size = 3);
    CASE(pointer, global.size = 3);
    pointer = hide(&local);
    CASE(pointer, local.size = 3);
    local.size = 2;
    return share_after(&local, pointer) != 400 ? 2 : 0;
}
