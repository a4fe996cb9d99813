// A scalar that each iteration sets before it reads it does not stop the compiler's vectoriser, so
// expanding it gains nothing by itself.
// RUN: footprint optimize %s --machine skylake-server -o %t.c 2>&1 | FileCheck %s

void gradient(int n, float out[restrict n][n], float in[restrict n][n])
{
  // CHECK: :[[@LINE+1]]:3: left alone: {{.*}}no legal order is predicted to be clearly faster
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      float dx = in[y][x + 1] - in[y][x - 1];
      float dy = in[y + 1][x] - in[y - 1][x];
      out[y][x] = dx * dx + dy * dy;
    }
}

// Down the columns, such scalars are no obstacle to an interchange.
void columns(int n, float out[restrict n][n], float in[restrict n][n])
{
  // CHECK: :[[@LINE+1]]:3: rewritten: {{tiled|reordered to}} y, x{{.*}}x is innermost and vectorised
  for (int x = 1; x < n - 1; x++)
    for (int y = 1; y < n - 1; y++) {
      float dx = in[y][x + 1] - in[y][x - 1];
      float dy = in[y + 1][x] - in[y - 1][x];
      out[y][x] = dx * dx + dy * dy;
    }
}

// Here each iteration does wait for the one before.
void smooth(int n, float out[restrict n][n], float in[restrict n][n])
{
  // CHECK: :[[@LINE+1]]:3: rewritten: {{.*}}its own level
  for (int y = 0; y < n; y++) {
    float level = 0;
    for (int x = 0; x < n; x++) {
      level = 0.9F * level + 0.1F * in[y][x];
      out[y][x] = level;
    }
  }
}
