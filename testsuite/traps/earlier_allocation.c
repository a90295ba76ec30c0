/* A statement that runs again gives another object, though its pointers look the same. */
#include <stdlib.h>
#define APART __attribute__((noinline)) static
struct link {
    struct link *next;
    unsigned size;
};
static volatile int three = 3;

APART unsigned share(const struct link *l)
{
    return 1200 / l->size;
}
APART void push(struct link **head)
{
    struct link *added = malloc(sizeof *added);
    if (!added)
        abort();
    added->next = *head;
    added->size = 2;
    *head = added;
}
APART int grow_oldest(struct link **head)
{
    if (!(*head)->next)
        return 0;
    (*head)->next->size = 3;
    return 1;
}
__attribute__((noipa)) static char *next_place(void)
{
    static char places[8];
    static int taken;
    return places + taken++;
}
APART unsigned count_repeats(int trips)
{
    char *last = NULL;
    unsigned repeats = 0;
    for (int i = 0; i < trips; i++) {
        char *now = next_place();
        if (i && now == last)
            repeats++;
        last = now;
    }
    return repeats;
}

int main(void)
{
    struct link *head = NULL;
    for (int i = 0; i < three; i++) {
        struct link *old = head;
        push(&head);
        if (!old)
            continue;
        old->size = 3;
        if (share(head) != 600)
            return 1;
    }
    struct link *other = NULL;
    for (int i = 0; i < three; i++) {
        push(&other);
        if (grow_oldest(&other) && (share(other) != 600 || share(other->next) != 400))
            return 2;
    }
    return count_repeats(4) ? 3 : 0;
}
