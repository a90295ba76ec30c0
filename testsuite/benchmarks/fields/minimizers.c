/* Bioinformatics: sketches DNA and protein sequences by their minimizers.  Options start from
   defaults, are adjusted by setters, and point to a constant alphabet. */
#include "../../workload.h"

struct alphabet {
    const char *letters;
    unsigned size;
    int has_complement;
};

static const struct alphabet dna = {"ACGT", 4, 1}, protein = {"ACDEFGHIKLMNPQRSTVWY", 20, 0};

struct sketcher {
    const struct alphabet *alphabet;
    unsigned word_length, window, buckets;
    uint64_t word_count;
    size_t emitted;
};

static void sketcher_set_word_length(struct sketcher *s, unsigned length)
{
    s->word_length = length;
    s->word_count = 1;
    while (length--)
        s->word_count *= s->alphabet->size;
}

static void sketcher_init(struct sketcher *s, const struct alphabet *alphabet)
{
    memset(s, 0, sizeof *s);
    s->alphabet = alphabet;
    s->window = 10;
    s->buckets = 1021;
    sketcher_set_word_length(s, 15);
}

static unsigned letter_code(const struct alphabet *alphabet, char letter)
{
    unsigned code = 0;
    for (unsigned i = 0; i < alphabet->size; i++)
        code += alphabet->letters[i] == letter ? i : 0;
    return code;
}

static void sketch(struct sketcher *s, const char *sequence, size_t length, uint32_t *counts)
{
    uint64_t forward = 0, backward = 0;
    uint32_t recent[32] = {0}, previous = 0;
    unsigned size = s->alphabet->size;
    for (size_t i = 0; i < length; i++) {
        unsigned code = letter_code(s->alphabet, sequence[i]);
        uint64_t word = forward = (forward * size + code) % s->word_count;
        if (s->alphabet->has_complement) {
            backward = backward / size + (size - 1 - code) * (s->word_count / size);
            word = backward < forward ? backward : forward;
        }
        recent[i % s->window] = (uint32_t)(word * 0x9e3779b97f4a7c15u >> 32);
        if (i + 2 < s->word_length + s->window)
            continue;
        uint32_t least = UINT32_MAX;
        for (unsigned k = 0; k < s->window; k++)
            least = recent[k] < least ? recent[k] : least;
        if (least != previous) {
            counts[least % s->buckets]++;
            s->emitted++;
        }
        previous = least;
    }
}

static size_t random_read(char *read, const struct alphabet *alphabet)
{
    size_t length = 900 + next_random() % 100;
    for (size_t i = 0; i < length; i++)
        read[i] = alphabet->letters[(uint64_t)next_random() * alphabet->size >> 31];
    return length;
}

int main(int argc, char **argv)
{
    static uint32_t counts[1024];
    char gene[1000], enzyme[1000];
    struct sketcher genes, enzymes;
    seed_from(argc, argv);
    sketcher_init(&genes, &dna);
    sketcher_init(&enzymes, &protein);
    sketcher_set_word_length(&enzymes, 5);
    enzymes.window = 4;
    for (int read = 0; read < 4000; read++) {
        sketch(&genes, gene, random_read(gene, &dna), counts);
        sketch(&enzymes, enzyme, random_read(enzyme, &protein), counts);
    }
    printf("%llx %zu %zu\n", (unsigned long long)checksum(0, counts, sizeof counts), genes.emitted,
           enzymes.emitted);
    return 0;
}
