#include "profile/measure/resolver.h"

typedef struct {
  fp_resolver *resolver;
  fp_catalogue *catalogue;
  fp_hash_table *lines;
  fp_tallies *findings;
  uint64_t line_bytes, process_bits;
  unsigned shift;
} resolving;

/* The part of the access's line that is surely in the same object. Small blocks take work to check,
 * which pays only if the site stays on a line. */
static inline void bound(const resolving *r, const fp_memory_block *block, uint64_t address,
                         bool is_again, fp_memo *memo)
{
  uint64_t start = address & -r->line_bytes;
  bool is_whole =
      address - block->start < block->bytes
          ? start >= block->start && start + r->line_bytes <= block->start + block->bytes
          : is_again && fp_is_one_object(&r->catalogue->blocks, start, r->line_bytes);
  memo->start = is_whole ? start : address;
  memo->bytes = is_whole ? r->line_bytes : 1;
}

static inline bool remember(const resolving *r, fp_record record, fp_memo *memo)
{
  fp_catalogue *catalogue = r->catalogue;
  if (record.id >= catalogue->entries.count)
    return false;
  fp_catalogue_entry *entry = &catalogue->entries.items[record.id];
  fp_seen_line *state = fp_seen_line_of(r->lines, (record.address >> r->shift) ^ r->process_bits);
  if (!state || !fp_attribute(catalogue, entry, record.address))
    return false;
  __builtin_prefetch(state);
  fp_cell_tally *tally =
      entry->cell < r->findings->cells.count ? r->findings->cells.items[entry->cell] : NULL;
  if (!tally) {
    if (!(tally = fp_tally_of(r->findings, entry->cell, catalogue->arena)))
      return false;
    tally->is_write = entry->is_write;
    tally->object = entry->object;
  }
  if (!memo->bytes)
    r->resolver->used[r->resolver->used_count++] = record.id % FP_MEMOS;
  bound(r, entry->block, record.address, memo->access.state == state, memo);
  memo->id = record.id;
  memo->access.state = state;
  memo->access.tally = tally;
  return true;
}

FP_FOR_NEWER_CORES_TOO size_t fp_resolve(fp_resolver *resolver, fp_catalogue *catalogue,
                                         const fp_record *records, size_t count, uint32_t process,
                                         fp_view *view, fp_tallies *findings)
{
  if (resolver->block_changes != catalogue->blocks.changes || resolver->process != process)
    while (resolver->used_count)
      resolver->memos[resolver->used[--resolver->used_count]].bytes = 0;
  resolver->block_changes = catalogue->blocks.changes;
  resolver->process = process;
  int64_t line = catalogue->profile->line;
  resolving r = {resolver,
                 catalogue,
                 &view->lines,
                 findings,
                 line,
                 (uint64_t)process << FP_PROCESS_SHIFT,
                 __builtin_ctzll(line) + findings->scale_bits};
  fp_line_access *accesses = fp_view_room(view);
  catalogue->arena->failed |= !accesses;
  size_t done = 0;
  for (; accesses && done < count; done++) {
    fp_prefetch_records(&records[done]);
    fp_record record = {records[done].address, records[done].id};
    fp_memo *memo = &resolver->memos[record.id % FP_MEMOS];
    if ((record.address - memo->start >= memo->bytes || memo->id != record.id) &&
        !remember(&r, record, memo))
      break;
    accesses[done].state = memo->access.state;
    accesses[done].tally = memo->access.tally;
  }
  return done;
}
