#include <stdio.h>

int main(void)
{
    puts("gridproof " GRIDPROOF_VERSION);
    return 0;
}
