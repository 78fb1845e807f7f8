#include "base/wide.h"

const char *wide_text(Wide a, char text[static WIDE_TEXT_SIZE])
{
    char *start = text + WIDE_TEXT_SIZE - 1;
    *start = '\0';
    for (Wide rest = wide_abs(a); rest || !*start; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (a < 0)
        *--start = '-';
    return start;
}
