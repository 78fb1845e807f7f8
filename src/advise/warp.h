/* What one memory instruction of one warp costs on an NVIDIA GPU. docs/advise.md gives the model and its evidence. */
#pragma once

#include <stdint.h>

enum { WARP_LANES = 32, SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4, WIDEST_REQUEST = 16 };

typedef struct {
    int64_t offsets[WARP_LANES]; /* from an address that is aligned to every bank; 0 in an idle lane */
    uint32_t active;             /* a bit for each lane */
    uint32_t bytes;              /* for each lane, up to WIDEST_REQUEST */
    bool stores;
} Request;

typedef struct {
    uint32_t actual, ideal;
} Cost;

/* The ideal is what the same bytes would take side by side. */
Cost request_sectors(const Request *request);
/* The ideal is what it would take with no bank conflict. */
Cost request_wavefronts(const Request *request);
