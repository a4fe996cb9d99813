// The checks read no variable that may lack a value, and point to no packed member.
// RUN: footprint optimize %s --machine zen3 -o %t.c 2>&1 | FileCheck %s
// RUN: for cc in "gcc -Wno-maybe-uninitialized" clang; do $cc -O2 -Wall -Wextra -Werror -c %t.c -o %t.o || exit 1; done
// RUN: sed 's/((packed))/((scalar_storage_order("big-endian")))/' %s > %t.order.c
// RUN: footprint optimize %t.order.c --function packed --machine zen3 -o %t.c 2>&1 | grep "scalar_storage_order may apply to 'g->"
// clang-format off
float *make(void);
struct options { float *scale; };
struct __attribute__((packed)) grid { char kind; int side; float *cells; };

void pointer(int n, int scaled, float x[n][n]) {
  float *scale;
  if (scaled) scale = make();
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'scale' before it has a value
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
}
void member(int n, int scaled, float x[n][n]) {
  struct options o;
  if (scaled) o.scale = make();
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'o.scale'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? o.scale[c] : 1;
}
void size(int n, int cut, float x[n][n]) {
  int edge;
  if (cut) edge = (int)*make();
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'edge'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) { x[r][c]++; if (cut && r < edge) x[r][c] = 0; }
}
void assigned(int n, int scaled, float x[n][n]) {
  float *scale;
  if (scaled) scale = make(); else scale = 0;
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
}
void used(int n, int kind, float x[n][n]) {
  float *scale;
  switch (kind) { case 0: scale = x[0]; break; default: scale = make(); }
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scale[c];
}
void packed(struct grid *g, float *x) {
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < g->side; c++) for (int r = 0; r < g->side; r++) x[r * g->side + c] = g->cells[r * g->side + c];
}
void jumped(int n, int scaled, float x[n][n]) {
  float *scale;
  if (!scaled) goto start;
  scale = make();
start:;
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'scale'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
}
void jumped_back(int n, int scaled, float x[n][n]) {
  float *scale;
  if (!scaled) goto later;
  scale = make();
start:;
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'scale'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
  return;
later:
  goto start;
}
void broken_off(int n, int scaled, float x[n][n]) {
  float *scale;
  do { if (!scaled) break; scale = make(); } while (0);
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'scale'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
}
void switched(int n, int scaled, float x[n][n]) {
  float *scale;
  switch (scaled) { case 1: make(); scale = make(); /* fall through */ default:;
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'scale'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
  }
}
void jumped_out(int n, int scaled, float x[n][n]) {
  float *scale;
  if (n > 9) scale = make(); else goto end;
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
end:;
}
#define WIDTH 640
void narrow(unsigned char n, float x[][WIDTH]) {
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c]++;
}
void optional(int n, int scaled, float x[n][n]) {
  float *scale;
#ifndef LEAN
  scale = 0;
#endif
  if (scaled) scale = make();
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'scale'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
}
void optional_initialiser(int n, int scaled, float x[n][n]) {
  float *scale
#ifndef LEAN
      = 0
#endif
      ;
  if (scaled) scale = make();
  // CHECK: :[[#@LINE+1]]:3: left alone
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
}
void same_branch(int n, int scaled, float x[n][n]) {
#ifndef LEAN
  float *scale;
  scale = make();
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
#endif
}
