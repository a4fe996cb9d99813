/* What the names in a nest mean, and how to spell its types. */
#ifndef FP_C_SOURCE_NAMES_H
#define FP_C_SOURCE_NAMES_H

#include "c/source/written.h"

/* The identifiers in the main file, sorted. */
typedef FP_LIST(const char *) fp_vocabulary;

fp_vocabulary fp_vocabulary_of(const fp_listing *listing);
bool fp_is_identifier(fp_vocabulary words, const char *text);
/* Would declaring "name" in the nest change or hide anything? */
bool fp_is_name_taken(const fp_written_nest *nest, fp_vocabulary words, const char *name);
/* Return how many subscripts the variable takes. */
unsigned fp_declared_rank(const fp_symbol *variable);
/* Return the unqualified type of a number, or of an array's elements, as the next build has it. */
const char *fp_type_text(const fp_listing *listing, const fp_symbol *variable);

#endif
