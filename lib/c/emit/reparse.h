/* The proof that each new block means what the model meant, from a parse of the output. */
#ifndef FP_C_EMIT_REPARSE_H
#define FP_C_EMIT_REPARSE_H

#include "c/emit/printer.h"
#include "c/source/referents.h"

/* A block, and what its nest meant before it was rewritten. In the file's arena. */
typedef struct {
  fp_edit edit;
  fp_quote_list quotes;
  fp_referent_list original;   /* all in the nest */
  fp_referent_list modelled;   /* what the text that is no quote may name */
  fp_referent_list redeclared; /* variables from outside it that its statements get copies of */
  const char *flaw;            /* why it cannot stay */
} fp_claim;

typedef FP_LIST(fp_claim) fp_claim_list;

fp_claim fp_claim_for(const fp_written_nest *nest, const fp_new_block *block);
/* Give a flaw to each claim that fails, until the file compiles with the others. They are in the
 * order of the file. This parses "file" again, so its cursors and listings are lost. */
void fp_check_claims(fp_edit_job *job, fp_file *file, fp_claim_list claims);

#endif
