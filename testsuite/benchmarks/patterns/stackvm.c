/* A stack machine runs constant programs that branch and loop on their input.
   BY_HAND is what remains once the program counter and stack depth are known. */
#include <stdint.h>
#include <stdio.h>

enum opcode { PUSH, GET, SET, ADD, MUL, AND, SHR, LESS, JUMP, JUMP_UNLESS, RETURN };
struct instruction {
    uint8_t op;
    int32_t operand;
};

/* Counts the steps that take x below 2, by halving or by 3x + 1. */
static const struct instruction steps[] = {
    {PUSH, 1}, {GET, 0},          {LESS},   {JUMP_UNLESS, 24}, {GET, 0},  {PUSH, 1},
    {AND},     {JUMP_UNLESS, 14}, {GET, 0}, {PUSH, 3},         {MUL},     {PUSH, 1},
    {ADD},     {SET, 0},          {GET, 0}, {PUSH, 1},         {SHR},     {SET, 0},
    {GET, 1},  {PUSH, 1},         {ADD},    {SET, 1},          {JUMP, 0}, {RETURN},
    {GET, 1},  {RETURN},
};
/* A tariff with two bands. */
static const struct instruction tariff[] = {
    {GET, 0}, {PUSH, 500}, {LESS}, {JUMP_UNLESS, 8}, {GET, 0}, {PUSH, 7}, {MUL}, {RETURN},
    {GET, 0}, {PUSH, 5},   {MUL},  {PUSH, 1000},     {ADD},    {RETURN},
};

#ifdef BY_HAND
static uint64_t run(const struct instruction *code, uint64_t x)
{
    uint64_t count = 0;
    if (code == tariff)
        return x < 500 ? x * 7 : x * 5 + 1000;
    for (; 1 < x; count++) {
        if (x & 1)
            x = x * 3 + 1;
        x >>= 1;
    }
    return count;
}
#else
static uint64_t run(const struct instruction *code, uint64_t input)
{
    uint64_t stack[16], variables[4] = {input};
    int depth = 0;
    for (int pc = 0;;) {
        const struct instruction *now = &code[pc++];
        switch (now->op) {
        case PUSH:
            stack[depth++] = (uint64_t)now->operand;
            break;
        case GET:
            stack[depth++] = variables[now->operand];
            break;
        case SET:
            variables[now->operand] = stack[--depth];
            break;
        case ADD:
            depth--, stack[depth - 1] += stack[depth];
            break;
        case MUL:
            depth--, stack[depth - 1] *= stack[depth];
            break;
        case AND:
            depth--, stack[depth - 1] &= stack[depth];
            break;
        case SHR:
            depth--, stack[depth - 1] >>= stack[depth];
            break;
        case LESS:
            depth--, stack[depth - 1] = stack[depth - 1] < stack[depth];
            break;
        case JUMP:
            pc = now->operand;
            break;
        case JUMP_UNLESS:
            if (!stack[--depth])
                pc = now->operand;
            break;
        default:
            return stack[depth - 1];
        }
    }
}
#endif

int main(int argc, char **argv)
{
    uint64_t sum = 0;
    for (uint64_t i = (uint64_t)argc; i < 70000; i++)
        sum = sum * 31 + run(steps, i) + run(tariff, sum % 1000);
    printf("%llu\n", (unsigned long long)sum);
}
