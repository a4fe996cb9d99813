/* The main file as it is written: its tokens, the macros it may use, and the text of its nodes. */
#ifndef FP_C_SOURCE_TOKENS_H
#define FP_C_SOURCE_TOKENS_H

#include "c/source/origin.h"

/* Bytes of the main file. An empty span stands for none. */
typedef struct {
  unsigned begin, end;
} fp_text_range;

typedef struct {
  const char *text;
  fp_text_range span;
  CXTokenKind kind;
  bool starts_directive, is_in_directive;
} fp_token;

/* Without comments. A token with empty text follows the last. */
typedef FP_LIST(fp_token) fp_token_list;

typedef struct {
  const char *name;
  CXCursor cursor;
} fp_definition;

typedef struct {
  fp_file *file;
  const char *text;
  fp_token_list tokens;
  FP_LIST(fp_definition) macros; /* by name */
} fp_listing;

/* In the file's arena. */
fp_listing fp_listing_read(fp_file *file);
fp_token_list fp_tokens_in(fp_file *file, CXSourceRange range);
/* With its directives marked. */
fp_token_list fp_tokens_of_file(fp_file *file, CXFile source);

bool fp_token_is(const fp_token *token, const char *text);
/* Spaces separate the "words". */
bool fp_is_one_of(const fp_token *token, const char *words);
bool fp_continues_directive(const fp_token *token);
/* Return the first of "words" from "token" to the end of its directive, or NULL. */
const fp_token *fp_find_in_directive(const fp_token *token, const char *words);
/* Is it the first word of "#pragma weak" or "#pragma redefine_extname"? */
bool fp_is_renaming_word(const fp_token *token);
/* Return the tokens on one line, with a space wherever the preprocessor sees one. */
const char *fp_spaced_text(fp_arena *arena, const fp_token *begin, const fp_token *end);
/* Return the first token that starts at or after "offset". */
const fp_token *fp_token_at(const fp_listing *listing, unsigned offset);
/* Return the first definition of a macro, and how many there are. */
const fp_definition *fp_definitions_of(const fp_listing *listing, const char *name, size_t *count);

/* Return the text of "node", widened to whole uses of macros. */
fp_text_range fp_text_range_of(const fp_listing *listing, const fp_syntax *node);
/* The same, or none if some other part of "root" comes from that text too. */
fp_text_range fp_own_span(const fp_listing *listing, const fp_syntax *root, const fp_syntax *node);
/* Return text in "statement" that can be replaced to change "reference" alone, or none. */
fp_text_range fp_reference_span(const fp_listing *listing, const fp_syntax *statement,
                                const fp_syntax *reference);
const char *fp_span_text(const fp_listing *listing, fp_text_range span);

#endif
