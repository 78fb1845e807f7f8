/* What the walk knows of the contents of memory. */
#pragma once

#include "prove/walker.h"

typedef struct Write {
    const struct Write *older;
    Term guard, offset, bytes;
    DataKind kind;
    Term data; /* for a copy, the source's offset less the destination's */
    ObjectId source;
} Write;

/* Whether the kernel may write the object anywhere. */
bool contents_change(const Walker *walker, ObjectId object);
Term contents_at_start(Walker *walker, ObjectId object, Term offset, unsigned bytes);
/* Forgets all about the object. */
void contents_renew(Walker *walker, ObjectId object);
void contents_write(Walker *walker, ObjectId object, Write write);
Term contents_read(Walker *walker, ObjectId object, Term offset, unsigned bytes);
/* Stands for all the bytes of an object that does not change, moved by `shift`. */
Term contents_shifted(Walker *walker, ObjectId object, Term shift);
