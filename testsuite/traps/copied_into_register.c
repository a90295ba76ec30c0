/* Once unrolled, the stores are gone because their place has become a register. */
__attribute__((noinline, noclone)) static void set_through(const void *source)
{
    int *target;
    for (unsigned i = 0; i < sizeof target; i++)
        ((char *)&target)[i] = ((const char *)source)[i];
    *target = 1;
}

int main(void)
{
    int number = 0, *place = &number;
    set_through(&place);
    return number != 1;
}
