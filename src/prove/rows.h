/* The rows of an array whose width is a constant. A polynomial has forgotten which of its parts make the row and which
 * the column, and without that the algebra must search for them. Any split is sound; a good one is only faster. */
#pragma once

#include "prove/walker.h"

/* Of the address `pointer`, as the source wrote it. The stride is 0 if it shows none. */
ArrayRow rows_of_address(Walker *walker, ValueId pointer);

/* Says the same as `overlaps`, the test of `gap` by bytes_overlap, but leads the algebra to take the row and the column
 * in turn. `apart` is the first access's row less the second's. */
Term overlap_by_rows(Terms *terms, Term overlaps, Term gap, ArrayRow apart, Term first_bytes, Term second_bytes);
