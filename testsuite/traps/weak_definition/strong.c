/* The strong definitions that replace the weak ones in main.c. */
struct tuning {
    unsigned divisor;
};

const unsigned weights[2] = {3, 4};
unsigned block_size(void)
{
    return 8;
}
void tuning_init(struct tuning *t)
{
    t->divisor = 3;
}
void tuning_inspect(struct tuning *t)
{
    t->divisor = 5;
}
