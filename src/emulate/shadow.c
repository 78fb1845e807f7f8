#include "emulate/machine.h"

enum { FIRST_SET_SIZE = 4, SCANNED_RECORDS = 40, LARGEST_SET = 1 << 14 };

/* One cell of one store, as an access meets it. */
typedef struct {
    Group *group;
    Store *store;
    int64_t at;
    uint32_t live_from; /* earlier accesses come before everything */
    unsigned plane;
    bool raced;
} Visit;

void shadow_init(Machine *machine, bool keep_all)
{
    uint32_t lockstep = machine->order.lanes_per_actor;
    uint32_t warp = machine->plan->orders_warps ? machine->input->launch.warp_size : 1;
    uint32_t wider = warp > lockstep ? warp : lockstep;
    bool nested = wider % warp == 0 && wider % lockstep == 0;
    if (!keep_all && nested && !machine->plan->orders_threads && !machine->plan->narrow_atomics)
        machine->shadow.witness_lanes = wider;
}

static Event event_of(const Record *record)
{
    return (Event){record->epoch, record->lane, record->inst};
}

/* A bit for each byte that is not zero. */
static unsigned nonzero_bytes(uint32_t bits)
{
    uint32_t tops = (((bits & 0x7f7f7f7f) + 0x7f7f7f7f) | bits) & 0x80808080;
    return ((tops >> 7) * 0x01020408) >> 24;
}

static unsigned differing_bytes(const Record *a, const Record *b)
{
    return (nonzero_bytes(a->value ^ b->value) | a->varied | b->varied) & a->bytes & b->bytes;
}

/* Checking */

static Party party_of(const Machine *machine, const Record *record, unsigned plane)
{
    static const Touch touches[] = {TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC};
    const Epoch *epoch = order_epoch(machine, record->epoch);
    const History *history = &machine->order.histories.items[epoch->group];
    return (Party){record->inst, machine_thread(machine, history->id, record->lane == NOBODY ? 0 : record->lane),
                   touches[plane], epoch->barriers_passed};
}

static bool scope_includes(const Visit *visit, Scope scope, const Record *old, const Record *new)
{
    const Machine *machine = visit->group->machine;
    uint32_t warp = machine->input->launch.warp_size;
    if (scope == SCOPE_DEVICE || order_epoch(machine, old->epoch)->group != visit->group->serial)
        return scope == SCOPE_DEVICE;
    return scope == SCOPE_GROUP || (scope == SCOPE_WARP && old->lane / warp == new->lane / warp);
}

static bool atomics_conflict(const Visit *visit, const Record *old, unsigned plane, const Record *new)
{
    const Inst *first = machine_inst(visit->group->machine, old->inst);
    const Inst *second = machine_inst(visit->group->machine, new->inst);
    bool first_reads = plane == PLANE_READS || (plane == PLANE_ATOMICS && first->sub == ATOMIC_LOAD);
    bool second_reads = visit->plane == PLANE_READS || (visit->plane == PLANE_ATOMICS && second->sub == ATOMIC_LOAD);
    if (first_reads && second_reads)
        return false;
    return plane != visit->plane ||
           !scope_includes(visit, first->scope < second->scope ? first->scope : second->scope, old, new);
}

static uint64_t omission_key(const Visit *visit, const Record *record)
{
    return mix_pair(visit->store->base + (uint64_t)visit->at, (uint64_t)record->lane << 4 | record->bytes);
}

static uint64_t omission_word(const Visit *visit, const Record *record)
{
    uint32_t value = record->value;
    for (unsigned byte = 0; byte < CELL_BYTES; byte++)
        value &= (record->bytes >> byte) & 1 ? UINT32_MAX : ~(0xffU << (8 * byte));
    return (uint64_t)(visit->group->serial + 1) << 32 | value;
}

/* Whether the reader has itself written what it reads since `write` did, so that no schedule shows it anything else. */
static bool reads_own_write(const Visit *visit, const Record *write, const Record *read)
{
    Machine *machine = visit->group->machine;
    const Record *cell = &memory_page(machine, visit->store, visit->at)
                              ->planes[PLANE_WRITES][(visit->at & (PAGE_BYTES - 1)) / CELL_BYTES];
    for (uint32_t i = 0; cell->is_set && i < cell->set->count; i++) {
        const Record *own = &cell->set->records[i];
        if (own->lane == read->lane && own->epoch >= write->epoch && own->epoch < EPOCH_OF_BATCH &&
            !(write->bytes & read->bytes & ~own->bytes) && !differing_bytes(own, read) &&
            order_epoch(machine, own->epoch)->group == visit->group->serial)
            return true;
    }
    return table_get(&machine->shadow.omitted_writes, omission_key(visit, read)).number == omission_word(visit, read);
}

/* The bytes in which a pair of accesses would be a race, were they not ordered; none if it is benign. */
static unsigned harmful_bytes(const Visit *visit, const Record *old, unsigned plane, const Record *new)
{
    const Machine *machine = visit->group->machine;
    unsigned overlap = old->bytes & new->bytes;
    if (plane == PLANE_ATOMICS || visit->plane == PLANE_ATOMICS || machine->options->semantics.no_benign_tolerance)
        return overlap;
    if (plane == visit->plane)
        return differing_bytes(old, new);
    return machine->proving ? overlap : differing_bytes(old, new) | ((old->changed | new->changed) & overlap);
}

static void check_pair(Visit *visit, const Record *old, unsigned plane, const Record *new)
{
    Machine *machine = visit->group->machine;
    unsigned overlap = old->bytes & new->bytes;
    bool is_own = old->lane == new->lane && old->epoch == new->epoch && old->epoch < EPOCH_OF_BATCH;
    if (old->epoch < visit->live_from || !overlap || is_own)
        return;
    if ((plane == PLANE_ATOMICS || visit->plane == PLANE_ATOMICS) && !atomics_conflict(visit, old, plane, new))
        return;
    unsigned harmful = harmful_bytes(visit, old, plane, new);
    bool is_news = old->inst == new->inst || !machine->run.faults.count ||
                   !machine_has_reported(machine, RULE_RACE, new->inst, old->inst);
    if (!is_news || (!harmful && !machine->options->want_coincidences) ||
        order_precedes(visit->group, event_of(old), visit->store->space, new->lane, new->inst))
        return;
    if (harmful && plane == PLANE_WRITES && visit->plane == PLANE_READS && !machine->proving &&
        !machine->options->semantics.no_benign_tolerance && !differing_bytes(old, new) &&
        reads_own_write(visit, old, new))
        harmful = 0;
    visit->raced |= harmful && old->inst == new->inst;
    if (machine_has_reported(machine, RULE_RACE, new->inst, old->inst))
        return;
    Fault fault = {.rule = RULE_RACE,
                   .parties = {party_of(machine, new, visit->plane), party_of(machine, old, plane)},
                   .party_count = 2,
                   .has_object = visit->store->object != NO_OBJECT,
                   .object = visit->store->object == NO_OBJECT ? 0 : visit->store->object,
                   .offset = visit->at + __builtin_ctz(overlap),
                   .bytes = (uint32_t)__builtin_popcount(overlap)};
    if (!harmful) {
        machine_note_coincidence(machine, &fault);
        return;
    }
    machine->wants_stored_values |= !machine->stopped && plane == PLANE_WRITES && visit->plane == PLANE_WRITES &&
                                    (old->varied | new->varied) && !machine->options->semantics.no_benign_tolerance;
    machine_report(machine, &fault);
}

static void check_cell(Visit *visit, const Record *cell, unsigned plane, const Record *new)
{
    if (!cell->is_set) {
        check_pair(visit, cell, plane, new);
        return;
    }
    visit->group->machine->run.work += cell->set->count;
    for (uint32_t i = 0; i < cell->set->count; i++)
        check_pair(visit, &cell->set->records[i], plane, new);
}

/* Sets */

static RecordSet **free_list(Machine *machine, uint32_t capacity)
{
    return &machine->shadow.free_sets[__builtin_ctz(capacity)];
}

static RecordSet *new_set(Machine *machine, uint32_t capacity)
{
    RecordSet **list = free_list(machine, capacity), *set = *list;
    if (set)
        *list = set->next_free;
    else
        set = arena_alloc(machine->arena, sizeof *set + capacity * sizeof(Record));
    set->count = 0;
    set->capacity = capacity;
    return set;
}

static void free_set(Machine *machine, RecordSet *set)
{
    RecordSet **list = free_list(machine, set->capacity);
    set->next_free = *list;
    *list = set;
}

/* Whether, as far as values go, everything that races with `other` races with `record`. */
static bool is_as_harmful(const Visit *visit, const Record *record, const Record *other)
{
    return visit->plane != PLANE_WRITES ||
           (!((nonzero_bytes(record->value ^ other->value) | other->varied) & other->bytes & ~record->varied) &&
            !(other->changed & ~(record->changed | record->varied)));
}

/* Keeps only the newest of each thread's alike accesses. */
static void drop_repeats(const Visit *visit, RecordSet *set)
{
    Machine *machine = visit->group->machine;
    Arena scratch = {};
    Table newest = {};
    uint32_t kept = set->count;
    for (uint32_t i = set->count; i--;) {
        const Record *record = &set->records[i];
        uint32_t owner = order_epoch(machine, record->epoch)->group;
        uint64_t key = mix_pair((uint64_t)owner << 32 | record->lane, (uint64_t)record->inst << 4 | record->bytes);
        const Record *later = table_get(&newest, key).pointer;
        bool repeated = later && later->lane == record->lane && later->inst == record->inst &&
                        later->bytes == record->bytes && !((later->epoch | record->epoch) & EPOCH_OF_BATCH) &&
                        order_epoch(machine, later->epoch)->group == owner && is_as_harmful(visit, later, record);
        if (record->epoch < visit->live_from || repeated)
            continue;
        set->records[--kept] = *record;
        table_put(&scratch, &newest, key, (Word){.pointer = &set->records[kept]});
    }
    set->count -= kept;
    memmove(set->records, set->records + kept, set->count * sizeof(Record));
    arena_free(&scratch);
}

static RecordSet *with_room(const Visit *visit, RecordSet *set)
{
    Machine *machine = visit->group->machine;
    if (set->count > SCANNED_RECORDS)
        drop_repeats(visit, set);
    if (set->count <= set->capacity / 2)
        return set;
    if (set->capacity == LARGEST_SET) {
        if (machine->proving)
            machine_give_up(machine, 0, "too many threads share one location");
        uint32_t quarter = LARGEST_SET / 4;
        memmove(set->records + quarter, set->records + set->count - quarter, quarter * sizeof(Record));
        set->count = 2 * quarter;
        return set;
    }
    RecordSet *larger = new_set(machine, 2 * set->capacity);
    larger->count = set->count;
    memcpy(larger->records, set->records, set->count * sizeof(Record));
    free_set(machine, set);
    return larger;
}

/* Remembering */

typedef enum { KEEP_BOTH, DROP_OLD, DROP_NEW } Retention;

/* What one look through a cell has found of accesses by the same instruction. */
typedef struct {
    uint32_t witness; /* 1 + the run of lanes of a concurrent one */
    bool kept_earlier;
} Survey;

/* The old access happens before the new one, so it matters only for what it wrote. */
static Retention choose_after(const Visit *visit, Survey *survey, const Record *old, Record *new)
{
    if (is_as_harmful(visit, new, old))
        return DROP_OLD;
    bool same_moment = old->epoch == new->epoch && old->lane == new->lane;
    if (same_moment || (survey->kept_earlier && visit->group->machine->proving)) {
        new->varied |= differing_bytes(old, new);
        new->changed |= old->changed;
    } else if (!survey->kept_earlier) {
        survey->kept_earlier = true;
        return KEEP_BOTH;
    }
    return DROP_OLD;
}

static Retention choose_beside(const Visit *visit, Survey *survey, const Record *old, const Record *new)
{
    Machine *machine = visit->group->machine;
    uint32_t width = machine->shadow.witness_lanes;
    if (!width || (!visit->raced && !is_as_harmful(visit, old, new)))
        return KEEP_BOTH;
    uint32_t run = 1 + (width == 1 ? old->lane : old->lane / width);
    if (survey->witness && survey->witness != run) {
        machine->shadow.last_omission = machine->order.epoch;
        return DROP_NEW;
    }
    if (survey->witness && run != 1 + new->lane / width && is_as_harmful(visit, new, old) &&
        visit->plane != PLANE_WRITES) {
        machine->shadow.last_omission = machine->order.epoch;
        return DROP_OLD;
    }
    survey->witness = run;
    return KEEP_BOTH;
}

static Retention choose(const Visit *visit, Survey *survey, const Record *old, Record *new)
{
    Group *group = visit->group;
    const Machine *machine = group->machine;
    Space space = visit->store->space;
    if (old->epoch < visit->live_from)
        return DROP_OLD;
    if (old->inst != new->inst || old->bytes != new->bytes)
        return KEEP_BOTH;
    bool plain = !((old->epoch | new->epoch) & EPOCH_OF_BATCH);
    uint32_t owner = order_epoch(machine, old->epoch)->group;
    if (plain && owner == group->serial) {
        if (old->lane == new->lane) /* one from the journal may be the older */
            return new->epoch < old->epoch ? DROP_NEW : choose_after(visit, survey, old, new);
        if (old->epoch >= group->order.barrier[space] ||
            (machine->plan->incoherent && machine_inst(machine, new->inst)->scope == SCOPE_WARP))
            return choose_beside(visit, survey, old, new);
    }
    if (owner != group->serial && (space == SPACE_SHARED || machine->options->semantics.only_intra_group))
        return machine->order.histories.items[owner].finished ? DROP_OLD : KEEP_BOTH;
    /* What a finished group did is unordered with all that follows, unless groups synchronise. */
    if (owner != group->serial && !machine->plan->releases && !machine->plan->grid_barriers)
        return machine->order.histories.items[owner].finished && (visit->raced || is_as_harmful(visit, old, new))
                   ? DROP_NEW
                   : KEEP_BOTH;
    if (!plain && old->epoch == new->epoch)
        return KEEP_BOTH;
    return order_precedes(group, event_of(old), space, new->lane, new->inst) ? choose_after(visit, survey, old, new)
                                                                             : KEEP_BOTH;
}

static void note_omission(const Visit *visit, const Record *record)
{
    Machine *machine = visit->group->machine;
    if (visit->plane == PLANE_WRITES && visit->store->use->read && !machine->proving && !visit->raced)
        table_put(machine->arena, &machine->shadow.omitted_writes, omission_key(visit, record),
                  (Word){.number = omission_word(visit, record)});
}

static void add_to_set(const Visit *visit, Record *cell, Record new)
{
    RecordSet *set = cell->set;
    Survey survey = {};
    uint32_t kept = set->count > SCANNED_RECORDS ? set->count - SCANNED_RECORDS / 8 : 0;
    bool wanted = true;
    visit->group->machine->run.work += set->count - kept;
    for (uint32_t i = kept; i < set->count; i++) {
        Retention choice = wanted ? choose(visit, &survey, &set->records[i], &new) : KEEP_BOTH;
        wanted &= choice != DROP_NEW || (kept != i && visit->plane == PLANE_WRITES);
        if (choice != DROP_OLD)
            set->records[kept++] = set->records[i];
    }
    set->count = kept;
    if (!wanted) {
        note_omission(visit, &new);
        return;
    }
    if (set->count == set->capacity)
        cell->set = set = with_room(visit, set);
    set->records[set->count++] = new;
    if (new.epoch > cell->epoch)
        cell->epoch = new.epoch;
}

static void remember(const Visit *visit, Record *cell, Record new)
{
    Machine *machine = visit->group->machine;
    if (cell->is_set && cell->epoch >= visit->live_from) {
        add_to_set(visit, cell, new);
        return;
    }
    if (cell->is_set)
        free_set(machine, cell->set);
    Retention choice = cell->epoch < visit->live_from ? DROP_OLD : choose(visit, &(Survey){}, cell, &new);
    if (choice == DROP_OLD) {
        *cell = new;
    } else if (choice == DROP_NEW) {
        note_omission(visit, &new);
    } else {
        RecordSet *set = new_set(machine, FIRST_SET_SIZE);
        set->records[0] = *cell;
        set->records[1] = new;
        set->count = 2;
        *cell = (Record){.epoch = cell->epoch > new.epoch ? cell->epoch : new.epoch, .is_set = true, .set = set};
    }
}

static void visit_cell(Visit *visit, Record new)
{
    Machine *machine = visit->group->machine;
    Page *page = memory_page(machine, visit->store, visit->at);
    unsigned index = (unsigned)(visit->at & (PAGE_BYTES - 1)) / CELL_BYTES;
    visit->raced = false;
    for (unsigned plane = 0; plane < PLANES; plane++) {
        bool may_conflict =
            plane != visit->plane || plane == PLANE_WRITES || (plane == PLANE_ATOMICS && machine->plan->narrow_atomics);
        if (may_conflict && page->planes[plane] && page->planes[plane][index].epoch >= visit->live_from)
            check_cell(visit, &page->planes[plane][index], plane, &new);
    }
    if (!page->planes[visit->plane])
        page->planes[visit->plane] = ARENA_ARRAY(machine->arena, Record, CELLS_PER_PAGE);
    Record *cell = &page->planes[visit->plane][index];
    if (!cell->is_set && cell->epoch < visit->live_from)
        *cell = new;
    else
        remember(visit, cell, new);
}

static uint32_t live_from(const Group *group, const Store *store)
{
    return store->space == SPACE_SHARED ? group->order.settled : 1;
}

void shadow_record(Group *group, Store *store, const Access *access)
{
    Visit visit = {group, store, .live_from = live_from(group, store), .plane = access->plane};
    for (unsigned done = 0; done < access->count;) {
        unsigned place = (unsigned)((access->at + done) & (CELL_BYTES - 1)), left = access->count - done;
        unsigned count = left < CELL_BYTES - place ? left : CELL_BYTES - place;
        unsigned bytes = ((1U << count) - 1) << place;
        Record record = {.epoch = access->epoch, .lane = access->lane & 0x7fffff, .bytes = bytes & 15};
        record.inst = access->inst & 0xfffffff;
        record.value = (uint32_t)(access->bits >> (8 * done) << (8 * place));
        record.varied = nonzero_bytes((uint32_t)(access->arbitrary >> (8 * done) << (8 * place))) & bytes & 15;
        record.changed = nonzero_bytes((uint32_t)(access->changed >> (8 * done) << (8 * place))) & bytes & 15;
        visit.at = access->at + done - place;
        visit_cell(&visit, record);
        done += count;
    }
}

/* Packs */

/* Whether a cell holds nothing that a whole-cell access by this lane could race with. */
static inline bool is_quiet(const Group *group, const Record *cell, uint32_t lane, uint32_t live)
{
    return cell->epoch < live || (!cell->is_set && cell->lane == lane && cell->epoch < EPOCH_OF_BATCH &&
                                  group->machine->order.epochs.items[cell->epoch].group == group->serial);
}

/* Records an access to a whole cell, unless there is something to check or to keep. */
static inline bool record_alone(Group *group, Store *store, const PackAccess *access, unsigned bit, unsigned part,
                                uint32_t live)
{
    int64_t at = (int64_t)access->offsets[bit] + part;
    uint32_t lane = access->pack * PACK + bit, index = (uint32_t)(at & (PAGE_BYTES - 1)) / CELL_BYTES;
    const Page *page = memory_page(group->machine, store, at);
    if (!page->planes[access->plane])
        return false;
    Record *cell = &page->planes[access->plane][index];
    uint32_t value = (uint32_t)(access->values[bit] >> (8 * part));
    bool repeats = cell->epoch == access->epoch && cell->lane == lane && !cell->is_set && cell->inst == access->inst &&
                   cell->bytes == 15 && cell->value == value && !((access->arbitrary >> bit) & 1) &&
                   !(access->changed && (uint32_t)(access->changed[bit] >> (8 * part)));
    if (!repeats && (cell->epoch >= live || cell->is_set))
        return false;
    for (unsigned plane = 0; plane < PLANES; plane++)
        if (page->planes[plane] && !is_quiet(group, &page->planes[plane][index], lane, live))
            return false;
    if (repeats)
        return true;
    *cell =
        (Record){.epoch = access->epoch,
                 .lane = lane & 0x7fffff,
                 .bytes = 15,
                 .varied = (access->arbitrary >> bit) & 1 ? 15 : 0,
                 .inst = access->inst & 0xfffffff,
                 .changed = access->changed ? nonzero_bytes((uint32_t)(access->changed[bit] >> (8 * part))) & 15 : 0,
                 .value = value};
    return true;
}

void shadow_record_pack(Group *group, Store *store, const PackAccess *access)
{
    uint32_t live = live_from(group, store);
    EACH_BIT (bit, access->mask) {
        unsigned done = 0;
        while (done < access->count && !((access->offsets[bit] | access->count) % CELL_BYTES) &&
               record_alone(group, store, access, bit, done, live))
            done += CELL_BYTES;
        if (done < access->count)
            shadow_record(group, store,
                          &(Access){access->inst, access->pack * PACK + bit, access->epoch, access->plane,
                                    (uint8_t)(access->count - done), (int64_t)access->offsets[bit] + done,
                                    access->values[bit] >> (8 * done),
                                    access->changed ? access->changed[bit] >> (8 * done) : 0,
                                    (access->arbitrary >> bit) & 1 ? UINT64_MAX : 0});
    }
}

/* Comparing machines */

static unsigned touched_bytes(const Page *page, unsigned plane, unsigned index)
{
    const Record *cell = page->planes[plane] ? &page->planes[plane][index] : &(Record){};
    unsigned bytes = cell->bytes;
    for (uint32_t i = 0; cell->is_set && i < cell->set->count; i++)
        bytes |= cell->set->records[i].bytes;
    return bytes;
}

static bool pages_overlap(const Page *one, const Page *other)
{
    for (unsigned index = 0; one && other && index < CELLS_PER_PAGE; index++) {
        unsigned written = touched_bytes(one, PLANE_WRITES, index), also = touched_bytes(other, PLANE_WRITES, index);
        if ((written & (also | touched_bytes(other, PLANE_READS, index))) ||
            (also & touched_bytes(one, PLANE_READS, index)))
            return true;
    }
    return false;
}

bool shadow_overlaps(const Store *one, const Store *other)
{
    for (uint64_t i = 0; one->flat_pages && other->flat_pages && i < one->flat_bytes >> PAGE_SHIFT; i++)
        if (pages_overlap(one->flat_pages[i], other->flat_pages[i]))
            return true;
    for (uint32_t i = 0; i < one->far_pages.capacity; i++) {
        const TableEntry *entry = &one->far_pages.entries[i];
        if (entry->value.pointer &&
            pages_overlap(entry->value.pointer, table_get(&other->far_pages, entry->key).pointer))
            return true;
    }
    return false;
}
