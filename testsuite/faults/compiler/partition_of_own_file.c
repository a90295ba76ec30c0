/* With one partition for each file, labels and what assembly names must stay with their function.
 *
 *   B="gcc -O2 -flto -flto-partition=1to1 $(pkg-config --cflags ramet)"
 *   cp partition_of_own_file.c main.c && sed -i '1i #define MAIN' main.c
 *   $B partition_of_own_file.c main.c && ./a.out
 *   $B partition_of_own_file.c main.c -fplugin-arg-ramet-profile-generate=prof \
 *      $(pkg-config --libs ramet-profile) && ./a.out
 */
long run(const unsigned char *code, long sum);
long total(int count, int modulus);
#ifdef MAIN
unsigned char program[] = {1, 2, 1, 0};
int main(int argc, char **argv)
{
    return run(program, argc) != 11 || total(argc * 1000, argc) != 12997;
}
#else
__attribute__((noinline)) long run(const unsigned char *code, long sum)
{
    static void *const table[] = {&&end, &&add, &&twice};
    goto *table[*code++];
add:
    sum += 3;
    goto *table[*code++];
twice:
    sum *= 2;
    goto *table[*code++];
end:
    return sum;
}
__attribute__((used)) static const int bias = 5;
__attribute__((noinline)) static long biased(int count, int modulus)
{
    long sum = 0;
    for (int i = 0; i < count; i++) {
        int x = i % modulus;
        __asm__("addl bias(%%rip), %0" : "+r"(x));
        sum += x;
    }
    return sum;
}
long total(int count, int modulus)
{
    return biased(count, 7) + biased(count, modulus);
}
#endif
