/* Each alias has one call.  Following them for frames must not take exponential time.
 *
 *   timeout 60 gcc -O2 -c recursion_through_aliases.c $(pkg-config --cflags ramet)
 */
#define ALIAS __attribute__((alias("visit")))

void sink(int value);
ALIAS void first(int), second(int), third(int), fourth(int), fifth(int), sixth(int);

void visit(int depth)
{
    if (depth <= 0)
        return;
    sink(depth);
    first(depth - 1), second(depth - 2), third(depth - 3);
    fourth(depth - 4), fifth(depth - 5), sixth(depth - 6);
}

static void prepare(int depth)
{
    for (int i = 0; i < depth; i++)
        sink(i), sink(depth), sink(i * depth), sink(i + depth), sink(7), sink(8);
    visit(depth);
}

void start(int depth)
{
    prepare(depth);
    sink(0);
}
