/* Filters are registered at start, and each sample then goes through the whole table. */
#include <stdio.h>
struct filter {
    const char *name;
    int (*apply)(int sample, int setting);
    int setting;
};
static struct filter filters[16];
static int filter_count;
static void register_filter(const char *name, int (*apply)(int, int), int setting)
{
    if (filter_count == 16) {
        fprintf(stderr, "no room for %s\n", name);
        return;
    }
    filters[filter_count++] = (struct filter){name, apply, setting};
}
static int amplify(int sample, int gain)
{
    return sample * gain;
}
static int attenuate(int sample, int divisor)
{
    return sample / divisor;
}
static int bias(int sample, int offset)
{
    return sample + offset;
}
static int clip(int sample, int limit)
{
    return sample > limit ? limit : sample;
}
__attribute__((noinline)) static void register_all(void)
{
    register_filter("bias", bias, -128);
    register_filter("amplify", amplify, 5);
    register_filter("attenuate", attenuate, 3);
    register_filter("clip", clip, 30000);
}
__attribute__((noinline)) static void process(int *samples, int count)
{
    for (int i = 0; i < count; i++)
        for (int f = 0; f < filter_count; f++)
            samples[i] = filters[f].apply(samples[i], filters[f].setting);
}
int main(int argc, char **argv)
{
    static int samples[1024];
    register_all();
    long sum = 0;
    for (int block = 0; block < 12000; block++) {
        for (int i = 0; i < 1024; i++)
            samples[i] = (i * 37 + block + argc) & 32767;
        process(samples, 1024);
        sum += samples[block % 1024];
    }
    printf("%s %ld\n", filters[argc % 4].name, sum);
}
