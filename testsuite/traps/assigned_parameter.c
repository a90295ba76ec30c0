/* A pointer parameter that has no alias and is itself advanced, so that it has several SSA names.
 */
__attribute__((noinline)) static void fill(unsigned char *to, unsigned count, unsigned value)
{
    while (count--)
        *to++ = (unsigned char)(value / (count + 1));
}

int main(int argc, char **argv)
{
    unsigned char first[200], second[200];
    (void)argv;
    fill(first, 99 + (unsigned)argc, 200);
    fill(second, 199 + (unsigned)argc, 100);
    return first[98] != 100 || second[198] != 50;
}
