/* A "statement" pragma may count as a statement. So it goes above the pragmas that belong to a
 * loop, and in braces with the loop where only one statement may stand. */
#include "c/emit/sectors.h"

#include "c/source/written.h"

#include <string.h>

enum { MAX_MACRO_DEPTH = 8 };

static const char *const tangled = "#if separates the loops from their pragmas, or from their end";
static const char *const hidden = "a macro writes the loops or their pragmas along with other code";

typedef struct {
  const fp_listing *listing;
  const fp_syntax *body;
  fp_arena *arena;
  fp_sector_site site;
} finder;

static const fp_token *directive_start(const fp_token *token)
{
  while (!token->starts_directive)
    token--;
  return token;
}

static const fp_token *directive_end(const fp_token *hash)
{
  for (hash++; hash->is_in_directive && !hash->starts_directive;)
    hash++;
  return hash;
}

/* Word "n" of a directive, or "". */
static const char *word_of(const fp_token *hash, int n)
{
  return hash->starts_directive && directive_end(hash) - hash > n ? hash[n].text : "";
}

static bool has_word(const fp_token *hash, int n, const char *word)
{
  return strcmp(word_of(hash, n), word) == 0;
}

static bool is_sector_pragma(const fp_token *hash, bool opens)
{
  bool is_one = false;
  for (int i = 0; i < 4 && has_word(hash, 1, "pragma") && has_word(hash, 2, "statement"); i++)
    is_one |= has_word(
        hash, 3, fp_sector_word(i / 2 ? FP_PRAGMAS_A64FX : FP_PRAGMAS_K_COMPUTER, opens, i % 2));
  return is_one;
}

static int conditional_change(const fp_token *hash)
{
  return (strncmp(word_of(hash, 1), "if", 2) == 0) - has_word(hash, 1, "endif");
}

static bool is_alternative(const fp_token *hash)
{
  return strncmp(word_of(hash, 1), "el", 2) == 0;
}

/* What a word may expand to. */
enum { PRAGMA = 1, CODE = 2 };

static int parenthesis_change(const fp_token *token)
{
  return fp_token_is(token, "(") - fp_token_is(token, ")");
}

static unsigned meaning_of(const fp_listing *listing, const fp_token *word, int depth)
{
  if (fp_token_is(word, "_Pragma"))
    return PRAGMA;
  size_t count = 0;
  const fp_definition *definitions = fp_definitions_of(listing, word->text, &count);
  unsigned meaning = count && depth < MAX_MACRO_DEPTH ? 0 : CODE;
  for (size_t d = 0; d < count && depth < MAX_MACRO_DEPTH; d++) {
    fp_token_list body = fp_tokens_in(listing->file, clang_getCursorExtent(definitions[d].cursor));
    int nesting = 0;
    for (size_t i = 1; i < body.count; i++) {
      nesting += parenthesis_change(&body.items[i]);
      if (!nesting && !fp_token_is(&body.items[i], ")"))
        meaning |= meaning_of(listing, &body.items[i], depth + 1);
    }
  }
  return meaning;
}

/* The start of the directive, or of the word and its arguments, that ends at "token". */
static const fp_token *item_ending_at(const fp_listing *listing, const fp_token *token)
{
  if (token->is_in_directive)
    return directive_start(token);
  const fp_token *open = token;
  for (int nesting = fp_token_is(token, ")"); nesting > 0 && open > listing->tokens.items + 1;)
    nesting -= parenthesis_change(--open);
  return open == token ? token : open - 1;
}

/* These have to come first in their block, or end what is above them. */
static bool stays_above(const fp_token *hash)
{
  return has_word(hash, 2, "STDC") || has_word(hash, 2, "float_control") ||
         has_word(hash, 3, "fp") || is_sector_pragma(hash, false);
}

typedef struct {
  const fp_token *top;
  const char *refusal;
  bool has_macro;  /* among the pragmas */
  bool has_choice; /* #if decides what comes before the statement */
} preamble;

/* Walk up from a statement over its pragmas, and over the conditionals around those. A macro that
 * is empty may be a pragma in another build. */
static preamble preamble_of(const fp_listing *listing, const fp_token *first)
{
  preamble p = {.top = first};
  int depth = 0;
  bool is_pending = false; /* a pragma lies in the conditional that the walk is in */
  for (const fp_token *at = first; at > listing->tokens.items && !p.refusal;) {
    at = item_ending_at(listing, at - 1);
    unsigned meaning =
        at->starts_directive ? has_word(at, 1, "pragma") : meaning_of(listing, at, 0);
    if (at->starts_directive && !meaning) {
      p.has_choice |= !depth && (conditional_change(at) > 0 || is_alternative(at));
      depth -= depth || conditional_change(at) < 0 ? conditional_change(at) : 0;
    } else if (meaning == (CODE | PRAGMA)) {
      p.refusal = hidden;
    } else if (meaning == CODE || (at->starts_directive && stays_above(at))) {
      p.has_choice |= depth > 0;
      if (is_pending || fp_is_compiled(listing->file, at->span.begin))
        break;
    } else if (has_word(at, 2, "omp") && has_word(at, 3, "section")) {
      p.refusal = "the loops are an OpenMP section without braces";
    } else if (p.has_choice && !is_sector_pragma(at, true)) {
      p.refusal = tangled;
    } else if (!p.has_choice) {
      is_pending = true;
      p.has_macro |= !at->starts_directive;
    }
    p.top = is_pending && !depth ? at : p.top;
    is_pending &= depth > 0;
  }
  p.refusal = is_pending ? tangled : p.refusal;
  return p;
}

static void refuse(finder *f, const char *reason)
{
  f->site.refusal = f->site.refusal ? f->site.refusal : reason;
}

/* Nothing may come between loops that a directive takes together. */
static bool may_join_loops(const fp_listing *listing, const fp_syntax *loop)
{
  static const char *const words[] = {"collapse", "ordered", "tile", "interchange"};
  const fp_token *first = fp_token_at(listing, fp_offset_of(loop));
  preamble p = preamble_of(listing, first);
  bool may = p.has_macro || p.refusal;
  for (const fp_token *token = p.top; token < first; token++)
    for (size_t i = 0; i < FP_LENGTH(words); i++)
      may |= fp_token_is(token, words[i]);
  return may;
}

static void check_ancestors(finder *f, const fp_syntax *node)
{
  for (const fp_syntax *outer = f->body; outer && outer != node;) {
    if (fp_is_loop(outer) && may_join_loops(f->listing, outer))
      refuse(f, "a pragma may join the loops to one around them");
    f->site.needs_braces = outer->kind != CXCursor_CompoundStmt;
    const fp_syntax *inner = NULL;
    for (size_t i = 0; i < outer->children.count; i++)
      inner = fp_syntax_contains(outer->children.items[i], node) ? outer->children.items[i] : inner;
    outer = inner;
  }
}

/* Take the whole line, unless a comment is on it. */
static void remove_pragma(finder *f, const fp_token *hash)
{
  const char *text = f->listing->text;
  fp_edit edit = {hash->span.begin, directive_end(hash)[-1].span.end, ""};
  size_t begin = edit.begin;
  size_t end = edit.end + strspn(text + edit.end, " \t\r");
  while (begin > 0 && strchr(" \t", text[begin - 1]))
    begin--;
  if (begin > 0 && text[begin - 1] == '\n' && text[end] == '\n')
    edit = (fp_edit){begin, end + 1, ""};
  FP_PUSH(f->arena, f->site.earlier, edit);
}

/* The sector pragmas from "top" up to "end", and the ends that follow, are replaced. Others of the
 * function must not reach over the site. */
static void find_earlier(finder *f, const fp_token *top, const fp_token *end)
{
  static const char *const overlap = "sector pragmas that cover other code too are in the way";
  fp_text_range body = fp_text_range_of(f->listing, f->body);
  bool is_open = false;
  const fp_token *token = fp_token_at(f->listing, body.begin);
  for (; token < top; token++)
    is_open = is_sector_pragma(token, true) || (is_open && !is_sector_pragma(token, false));
  for (; token < end; token++)
    if (is_sector_pragma(token, true) || is_sector_pragma(token, false))
      remove_pragma(f, token);
  for (; is_sector_pragma(token, false); token = directive_end(token))
    remove_pragma(f, token);
  for (; *token->text && token->span.begin < body.end && !is_sector_pragma(token, true); token++)
    is_open |= is_sector_pragma(token, false);
  if (is_open)
    refuse(f, overlap);
}

static bool is_balanced(const fp_token *first, const fp_token *end)
{
  int depth = 0;
  for (const fp_token *token = first; token < end; token++) {
    depth += conditional_change(token);
    if (depth < 0 || (!depth && is_alternative(token)))
      return false;
  }
  return !depth;
}

/* Return the token after the statement, with its semicolon. */
static const fp_token *statement_end(finder *f, fp_text_range span)
{
  const fp_token *end = fp_token_at(f->listing, span.end);
  if (fp_token_is(end - 1, ";"))
    return end;
  if (fp_token_is(end, ";"))
    return end + 1;
  if (!fp_token_is(end - 1, "}"))
    refuse(f, hidden);
  return end;
}

static void place(finder *f, const fp_syntax *first, const fp_syntax *last)
{
  fp_text_range from = fp_own_span(f->listing, f->body, first);
  fp_text_range to = fp_own_span(f->listing, f->body, last);
  if (!from.end || !to.end) {
    refuse(f, hidden);
    return;
  }
  const fp_token *start = fp_token_at(f->listing, from.begin);
  const fp_token *end = statement_end(f, to);
  preamble p = preamble_of(f->listing, start);
  refuse(f, p.refusal);
  check_ancestors(f, first);
  if (!is_balanced(p.top, end) || (f->site.needs_braces && p.has_choice))
    refuse(f, tangled);
  f->site.begin = p.top->span.begin;
  f->site.end = end[-1].span.end;
  while (start->is_in_directive)
    start++;
  f->site.nest = start->span.begin;
  find_earlier(f, p.top, end);
}

/* Declarations at the region's start stay above the pragmas, which name them. */
static fp_sector_site site_of(const fp_listing *listing, const fp_region *region, fp_arena *arena)
{
  const fp_region_origin *origin = region->origin;
  finder f = {listing, origin->function->definition, arena, {0}};
  const fp_syntax *first = origin->first;
  const fp_syntax *last = first;
  while (first && first == last && first->kind == CXCursor_CompoundStmt) {
    fp_syntax_list parts = first->children;
    first = NULL;
    for (size_t i = 0; i < parts.count; i++)
      if (parts.items[i]->has_loop) {
        first = first ? first : parts.items[i];
        last = parts.items[i];
      }
  }
  if (!first)
    return (fp_sector_site){.refusal = "the loops are in another function"};
  place(&f, first, last);
  for (size_t a = 0; a < region->arrays.count && a < 64; a++) {
    const fp_symbol *variable = region->arrays.items[a]->origin;
    unsigned offset = fp_offset_of(&(fp_syntax){.cursor = variable->cursor});
    bool is_inside = fp_is_in_main_file(listing->file, variable->cursor) &&
                     offset >= f.site.begin && offset < f.site.end;
    bool is_named = !variable->owner && !fp_holds_pointers(variable) && !is_inside;
    f.site.unnamed |= (uint64_t)!is_named << a;
  }
  return f.site;
}

bool fp_find_sector_sites(fp_file *file, const fp_unit *unit, void *data, fp_error *error)
{
  fp_sector_sites *sites = data;
  fp_listing listing = fp_listing_read(file);
  sites->line_numbers = fp_line_numbers_read(file, sites->arena);
  for (size_t i = 0; i < unit->regions.count && !file->arena.failed; i++)
    FP_PUSH(sites->arena, sites->list, site_of(&listing, unit->regions.items[i], sites->arena));
  return (!file->arena.failed && !sites->arena->failed) || fp_fail_memory(error);
}
