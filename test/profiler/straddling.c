// An access touches every line that it covers.
// RUN: footprint cc -O2 %s -o %t && footprint profile --cache L1=4K:2 -o %t.profile -- %t
// RUN: footprint report %t.profile --format json | python3 %S/Inputs/field.py \
// RUN:   "sorted((a['name'], a['compulsory'], a['accesses']) for a in r['caches'][0]['arrays'] if a['accesses'])" \
// RUN:   | grep -xF "[('copied', 3, 3), ('inside', 1, 1), ('packed', 2, 2), ('wide', 4, 4)]"
#include <string.h>

typedef long unaligned __attribute__((aligned(1)));
typedef char vector __attribute__((vector_size(256)));

_Alignas(64) char packed[128], inside[128], copied[256];
vector wide[2];

int main(int argc, char **argv)
{
  *(unaligned *)&packed[60] = argc;
  *(unaligned *)&inside[56] = argc;
  memset(&copied[63], argc, 66);
  wide[argc] = (vector){1};
}
