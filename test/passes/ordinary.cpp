// A matrix class that reloads its sizes, and two vectors in one object, give the same bits.
// RUN: clang++ -O2 -ffp-contract=off %s -o %t.after -fplugin=%plugin -fverify-intermediate-code \
// RUN:   -fplugin-arg-footprint-cache=L1=2K:8 -mllvm -polly-codegen-emit-rtc-print
// RUN: clang++ -ffp-contract=off %s -o %t.before
// RUN: %t.before 2> %t.expected
// RUN: %t.after 2> %t.actual | FileCheck %s
// RUN: cmp %t.expected %t.actual
// CHECK: multiply{{.*}}RTC: -1
// CHECK: multiply{{.*}}RTC: 0
// CHECK: step{{.*}}RTC: -1
#include <cstdio>
#include <vector>

using std::size_t;

struct Matrix {
  Matrix(size_t Rows, size_t Columns) : Rows(Rows), Columns(Columns), Data(Rows * Columns)
  {
    for (size_t I = 0; I < Data.size(); I++)
      Data[I] = I % 17 / 300.0;
  }
  double &operator()(size_t I, size_t J)
  {
    return Data[I * Columns + J];
  }
  size_t Rows, Columns;
  std::vector<double> Data;
};

[[gnu::noinline]] void multiply(Matrix &C, Matrix &A, Matrix &B)
{
  for (size_t I = 0; I < A.Rows; I++)
    for (size_t J = 0; J < B.Columns; J++)
      for (size_t K = 0; K < A.Columns; K++)
        C(I, J) += A(I, K) * B(K, J);
}

struct Field {
  [[gnu::noinline]] void step()
  {
    for (size_t J = 0; J < New.Columns; J++)
      for (size_t I = 0; I < New.Rows; I++)
        New(I, J) += Old(I, J) / 3;
  }
  Matrix Old, New;
};

int main()
{
  Matrix A(90, 90), B(90, 101), C(90, 101), Empty(90, 0);
  multiply(C, A, B);
  multiply(C, Empty, B);
  multiply(C, A, C);
  Field Both = {B, C};
  Both.step();
  std::fwrite(Both.New.Data.data(), sizeof(double), Both.New.Data.size(), stderr);
}
