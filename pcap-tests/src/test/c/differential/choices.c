/* The seeded source of every choice. */
#include "differential.h"

static uint64_t state;

void seed_choices(uint64_t seed)
{
    state = seed;
}

/* SplitMix64. */
static uint64_t next(void)
{
    uint64_t value = state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

int below(int bound)
{
    return (int) (next() % bound);
}

bool one_in(int odds)
{
    return below(odds) == 0;
}

long pick(const long *values, int count)
{
    return values[below(count)];
}

void fill(void *memory, size_t bytes)
{
    for (size_t i = 0; i < bytes; i += sizeof(uint64_t)) {
        uint64_t word = next();
        memcpy((char *) memory + i, &word, bytes - i < sizeof word ? bytes - i : sizeof word);
    }
}
