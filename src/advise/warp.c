#include "advise/warp.h"

enum { MOST_UNITS = WARP_LANES * (WIDEST_REQUEST / BANK_BYTES + 1) };

typedef struct {
    int64_t numbers[MOST_UNITS]; /* in order */
    uint32_t count;
} Units;

static bool is_active(const Request *request, unsigned lane)
{
    return (request->active >> lane) & 1;
}

static void add_unit(Units *units, int64_t number)
{
    uint32_t place = units->count;
    while (place && units->numbers[place - 1] > number)
        place--;
    if (place && units->numbers[place - 1] == number)
        return;
    for (uint32_t i = units->count++; i > place; i--)
        units->numbers[i] = units->numbers[i - 1];
    units->numbers[place] = number;
}

/* The aligned runs of 1 << `shift` bytes that these lanes touch with their first `bytes` bytes. */
static void find_units(const Request *request, unsigned first, unsigned lanes, unsigned shift, uint32_t bytes,
                       Units *units)
{
    units->count = 0;
    for (unsigned lane = first; lane < first + lanes; lane++)
        for (int64_t unit = request->offsets[lane] >> shift;
             is_active(request, lane) && unit <= (request->offsets[lane] + bytes - 1) >> shift; unit++)
            add_unit(units, unit);
}

Cost request_sectors(const Request *request)
{
    Units sectors, starts;
    find_units(request, 0, WARP_LANES, __builtin_ctz(SECTOR_BYTES), request->bytes, &sectors);
    find_units(request, 0, WARP_LANES, 0, 1, &starts);
    uint32_t ideal = (starts.count * request->bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
    return (Cost){sectors.count, ideal < sectors.count ? ideal : sectors.count};
}

/* Whether each active lane reads what the lane whose number differs in `bit` does, or that one is idle. */
static bool reads_in_pairs(const Request *request, unsigned bit)
{
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        if (is_active(request, lane) && is_active(request, lane ^ bit) &&
            request->offsets[lane] != request->offsets[lane ^ bit])
            return false;
    return true;
}

/* A warp is served 128 bytes' worth of lanes at a time, or twice as many lanes if they load in pairs. */
static unsigned lanes_served_together(const Request *request)
{
    if (request->bytes <= BANK_BYTES)
        return WARP_LANES;
    unsigned lanes = request->bytes <= 2 * BANK_BYTES ? WARP_LANES / 2 : WARP_LANES / 4;
    return !request->stores && (reads_in_pairs(request, 1) || reads_in_pairs(request, 2)) ? 2 * lanes : lanes;
}

Cost request_wavefronts(const Request *request)
{
    Cost cost = {};
    unsigned lanes = lanes_served_together(request);
    for (unsigned first = 0; first < WARP_LANES; first += lanes) {
        Units words;
        uint32_t in_bank[BANKS] = {}, deepest = 0;
        find_units(request, first, lanes, __builtin_ctz(BANK_BYTES), request->bytes, &words);
        for (uint32_t i = 0; i < words.count; i++)
            if (++in_bank[words.numbers[i] & (BANKS - 1)] > deepest)
                deepest++;
        cost.actual += deepest;
        cost.ideal += deepest > 0;
    }
    return cost;
}
