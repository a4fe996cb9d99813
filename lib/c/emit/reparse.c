/* A block is quotes of the user's text, and text of our own. The output is parsed, and then:
 *
 * - each name and number in a quote must resolve as it did, except that a variable may be declared
 *   again in the block, with the same type;
 * - where our own text names one of the model's sizes or arrays, it must reach that declaration, or
 *   for a macro that value;
 * - there must be no error.
 *
 * The blocks that fail are taken out and the rest checked again, so one parse usually does. */
#include "c/emit/reparse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* An error may hide later ones. */
enum { MOST_PARSES = 8 };

/* Before. */

static void add_modelled(fp_file *file, fp_claim *claim, const fp_symbol *symbol);

static void add_factors(fp_file *file, fp_claim *claim, const fp_syntax *node)
{
  add_modelled(file, claim, node->symbol);
  for (size_t i = 0; i < node->children.count; i++)
    add_factors(file, claim, node->children.items[i]);
}

static void add_modelled(fp_file *file, fp_claim *claim, const fp_symbol *symbol)
{
  if (!symbol)
    return;
  if (symbol->is_derived && symbol->definition)
    add_factors(file, claim, symbol->definition);
  add_modelled(file, claim, symbol->owner);
  add_modelled(file, claim, symbol->begin);
  add_modelled(file, claim, symbol->end);
  if (!symbol->owner && !symbol->is_derived)
    FP_PUSH(&file->arena, claim->modelled, fp_referent_of(file, symbol));
}

fp_claim fp_claim_for(const fp_written_nest *nest, const fp_new_block *block)
{
  fp_file *file = nest->listing->file;
  const fp_region_origin *origin = nest->origin;
  fp_claim claim = {{nest->pragmas.begin, nest->span.end, block->text}, .quotes = block->quotes};
  const fp_syntax_list code[] = {fp_parts_of(origin), origin->raised};
  for (size_t l = 0; l < FP_LENGTH(code); l++)
    for (size_t i = 0; i < code[l].count; i++)
      fp_add_referents(file, code[l].items[i]->cursor, &claim.original);
  const fp_symbol_list symbols[] = {origin->parameters, origin->pinned, origin->members};
  for (size_t l = 0; l < FP_LENGTH(symbols); l++)
    for (size_t i = 0; i < symbols[l].count; i++)
      add_modelled(file, &claim, symbols[l].items[i]);
  for (size_t i = 0; i < nest->region->arrays.count; i++)
    add_modelled(file, &claim, nest->region->arrays.items[i]->origin);
  for (size_t i = 0; i < origin->values.count; i++) {
    add_modelled(file, &claim, origin->values.items[i].base);
    add_modelled(file, &claim, origin->values.items[i].odd_base);
  }
  fp_symbol_list redeclared = {0};
  for (size_t i = 0; i < nest->region->loops.count; i++)
    fp_add_symbol(&file->arena, &redeclared, nest->region->loops.items[i]->origin);
  for (size_t i = 0; i < origin->walkers.count; i++)
    fp_add_symbol(&file->arena, &redeclared, origin->walkers.items[i]);
  for (size_t i = 0; i < redeclared.count; i++)
    FP_PUSH(&file->arena, claim.redeclared, fp_referent_of(file, redeclared.items[i]));
  return claim;
}

/* After. */

/* A block in the output. */
typedef struct {
  fp_claim *claim;
  size_t begin, end;
  fp_referent_list found;
} placement;

typedef struct {
  fp_edit_job *job;
  fp_file *file;
  const char *text;
  FP_LIST(placement) blocks;
} output;

/* Return the last block that starts at or before "offset", or NULL. */
static placement *block_before(const output *out, size_t offset)
{
  size_t low = 0, high = out->blocks.count;
  while (low < high) {
    size_t middle = low + ((high - low) / 2);
    if (out->blocks.items[middle].begin <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? &out->blocks.items[low - 1] : NULL;
}

static bool is_declared_within(const fp_referent *referent, size_t begin, size_t end)
{
  return !referent->file && referent->declared_at >= begin && referent->declared_at < end;
}

/* Both are of the original. */
static bool is_same(const fp_referent *a, const fp_referent *b)
{
  return a->kind == b->kind && strcmp(a->name, b->name) == 0 && a->declared_at == b->declared_at &&
         (a->file && b->file ? strcmp(a->file, b->file) == 0 : a->file == b->file);
}

static bool is_same_outside(const output *out, const fp_referent *old, fp_referent new)
{
  const placement *block = new.file ? NULL : block_before(out, new.declared_at);
  /* Only declarations that moved before a block are in scope after it. */
  if (block && new.declared_at < block->end)
    return strcmp(old->name, new.name) == 0 && old->type == new.type &&
           is_declared_within(old, block->claim->edit.begin, block->claim->edit.end);
  if (block)
    new.declared_at = (unsigned)(new.declared_at - block->end + block->claim->edit.end);
  return is_same(old, &new);
}

static bool may_be_redeclared(const fp_claim *claim, const fp_referent *old)
{
  for (size_t i = 0; i < claim->redeclared.count; i++)
    if (is_same(&claim->redeclared.items[i], old))
      return true;
  return is_declared_within(old, claim->edit.begin, claim->edit.end);
}

static bool means_the_same(const output *out, const placement *block, const fp_referent *old,
                           const fp_referent *new)
{
  if (old->kind != new->kind)
    return false;
  if (old->kind == FP_REFERS_TO_NUMBER)
    return old->has_value == new->has_value && old->value == new->value;
  /* A name is one function in every scope, and a builtin is declared where it is first used. */
  if (old->kind == FP_REFERS_TO_FUNCTION)
    return strcmp(old->name, new->name) == 0;
  if (!is_declared_within(new, block->begin, block->end))
    return is_same_outside(out, old, *new);
  return strcmp(old->name, new->name) == 0 && old->type == new->type &&
         may_be_redeclared(block->claim, old);
}

static const char *word_at(const output *out, const char *text)
{
  int length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$' ||
         (text[length] & 0x80))
    length++;
  return fp_arena_printf(&out->file->arena, "%.*s", length, text);
}

static const char *changed_meaning(const output *out, const char *word)
{
  return fp_arena_printf(&out->file->arena, "'%s' would mean something else in its new loops",
                         word);
}

/* Return the next one from "*at" that is written in "span", or NULL. */
static const fp_referent *next_in(fp_referent_list list, size_t *at, fp_text_range span)
{
  while (*at < list.count) {
    const fp_referent *referent = &list.items[(*at)++];
    if (referent->kind != FP_REFERS_TO_MACRO && referent->offset >= span.begin &&
        referent->offset < span.end)
      return referent;
  }
  return NULL;
}

static const char *check_quote(const output *out, const placement *block, fp_quote quote)
{
  fp_text_range copy = {block->begin + quote.copy.begin, block->begin + quote.copy.end};
  for (size_t old_at = 0, new_at = 0;;) {
    const fp_referent *old = next_in(block->claim->original, &old_at, quote.source);
    const fp_referent *new = next_in(block->found, &new_at, copy);
    if (!old && !new)
      return NULL;
    if (!old || !new || !means_the_same(out, block, old, new))
      return changed_meaning(
          out, word_at(out, old ? out->job->parsed + old->offset : out->text + new->offset));
  }
}

static bool is_quoted(const placement *block, size_t offset)
{
  const fp_quote_list *quotes = &block->claim->quotes;
  for (size_t i = 0; i < quotes->count; i++)
    if (offset >= block->begin + quotes->items[i].copy.begin &&
        offset < block->begin + quotes->items[i].copy.end)
      return true;
  return false;
}

static const char *check_own_word(const output *out, const placement *block, const fp_referent *new)
{
  const char *word = word_at(out, out->text + new->offset);
  for (size_t i = 0; i < block->claim->modelled.count; i++) {
    const fp_referent *meant = &block->claim->modelled.items[i];
    if (strcmp(meant->name, word) != 0 || is_quoted(block, new->offset))
      continue;
    if (meant->kind == FP_REFERS_TO_MACRO ? !new->has_value || new->value != meant->value
                                          : !means_the_same(out, block, meant, new))
      return fp_arena_printf(&out->file->arena,
                             "the '%s' that it depends on is hidden or redefined where it stands",
                             word);
  }
  return NULL;
}

static const char *check_block(const output *out, const placement *block)
{
  const char *flaw = NULL;
  /* The first of those that a macro writes is the whole of it. */
  for (size_t i = 0; !flaw && i < block->found.count; i++) {
    const fp_referent *new = &block->found.items[i];
    if (new->kind != FP_REFERS_TO_FIELD && (!i || new[-1].offset != new->offset))
      flaw = check_own_word(out, block, new);
  }
  for (size_t i = 0; !flaw && i < block->claim->quotes.count; i++)
    flaw = check_quote(out, block, block->claim->quotes.items[i]);
  return flaw;
}

static void find_referents(output *out)
{
  fp_file *file = out->file;
  fp_cursor_list top = fp_cursor_children(file, clang_getTranslationUnitCursor(file->unit));
  for (size_t t = 0; t < top.count; t++) {
    fp_referent_list all = {0};
    if (top.items[t].kind == CXCursor_FunctionDecl && fp_is_in_main_file(file, top.items[t]))
      fp_add_referents(file, top.items[t], &all);
    for (size_t i = 0; i < all.count; i++) {
      placement *block = block_before(out, all.items[i].offset);
      if (block && all.items[i].offset < block->end)
        FP_PUSH(&file->arena, block->found, all.items[i]);
    }
  }
}

static const char *error_text(const output *out, CXDiagnostic diagnostic)
{
  return fp_arena_printf(&out->file->arena, "its new loops would not compile (%s)",
                         fp_file_string(out->file, clang_getDiagnosticSpelling(diagnostic)));
}

/* Return the last block that is blamed, or NULL if there is no error. One outside the blocks is
 * blamed on the block before it, unless it may follow from an earlier one. */
static const placement *blame_errors(const output *out)
{
  fp_file *file = out->file;
  const placement *last = NULL;
  for (unsigned i = 0; i < clang_getNumDiagnostics(file->unit); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(file->unit, i);
    CXFile place = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &place, NULL, NULL,
                               &offset);
    const placement *block =
        clang_File_isEqual(place, file->main) ? block_before(out, offset) : NULL;
    bool is_inside = block && offset < block->end;
    if (place && clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
        (is_inside || !last)) {
      last = block ? block : &out->blocks.items[0];
      last->claim->flaw = last->claim->flaw ? last->claim->flaw : error_text(out, diagnostic);
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return last;
}

static void place_blocks(output *out, fp_claim_list claims)
{
  fp_arena *arena = &out->file->arena;
  fp_edit_list edits = {0};
  size_t growth = 0; /* modulo its width */
  for (size_t i = 0; i < claims.count; i++) {
    fp_edit edit = claims.items[i].edit;
    if (claims.items[i].flaw)
      continue;
    size_t begin = edit.begin + growth, length = strlen(edit.text);
    FP_PUSH(arena, edits, edit);
    FP_PUSH(arena, out->blocks, (placement){&claims.items[i], begin, begin + length, {0}});
    growth += length - (edit.end - edit.begin);
  }
  const char *text = out->job->parsed;
  out->text =
      fp_arena_adopt(arena, fp_apply_edits(text, 0, strlen(text), edits.items, edits.count));
  arena->failed |= !out->text;
}

static bool parse_again(const output *out)
{
  fp_file *file = out->file;
  struct CXUnsavedFile contents = {file->path, out->text, strlen(out->text)};
  if (clang_reparseTranslationUnit(file->unit, 1, &contents, CXReparse_None) != 0)
    return false;
  file->main = clang_getFile(file->unit, file->path);
  return true;
}

static void give_up_from(fp_claim_list claims, const fp_claim *first)
{
  for (size_t i = first - claims.items; i < claims.count; i++)
    if (!claims.items[i].flaw)
      claims.items[i].flaw = "too many of the file's new loops would not compile to check them all";
}

void fp_check_claims(fp_edit_job *job, fp_file *file, fp_claim_list claims)
{
  for (unsigned parses = 1; parses <= MOST_PARSES; parses++) {
    output out = {.job = job, .file = file};
    place_blocks(&out, claims);
    if (!out.blocks.count)
      return;
    if (file->arena.failed || !parse_again(&out))
      break;
    const placement *blamed = blame_errors(&out);
    if (blamed && parses + 1 == MOST_PARSES)
      give_up_from(claims, blamed->claim);
    if (blamed)
      continue;
    /* A block declares nothing that a later one would miss, so those that pass need no more. */
    find_referents(&out);
    for (size_t i = 0; i < out.blocks.count; i++)
      out.blocks.items[i].claim->flaw = check_block(&out, &out.blocks.items[i]);
    return;
  }
  give_up_from(claims, claims.items);
}
