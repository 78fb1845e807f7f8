/* The prelude declares what device code may use of this header. Anything more brings in the real one. */
#pragma once
