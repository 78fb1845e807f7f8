/* The prelude declares whatever a program uses of this header. */
#pragma once
