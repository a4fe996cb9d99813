target_sources(footprint-core PRIVATE condition.c count.c formula.c maximum.c pieces.c polynomial.c
                                      print.c sum.c system.c)
target_sources(footprint-core PRIVATE chamber.c leading.c)
target_sources(footprint-core PRIVATE boxes.c convert.c)
