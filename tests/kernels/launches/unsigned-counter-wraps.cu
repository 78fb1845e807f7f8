// expect: conditional
#include <stdio.h>

__global__ void step(int round)
{
    assert(round >= 0); // finding: assertion
}

void run(unsigned rounds, bool is_verbose)
{
    for (unsigned round = 0; round < rounds; round++) {
        if (is_verbose)
            printf("%d\n", (int)round + 1);
        step<<<1, 1>>>(round);
    }
}
