# Apart from footprint-core, because the plugin must not link libclang.
add_library(footprint-source STATIC
  accessors.c affine.c arrays.c assume.c builder.c calls.c conditions.c delinearise.c expressions.c extents.c
  extract.c header.c
  index.c loops.c macros.c markers.c parameters.c reasons.c references.c search.c shapes.c source.c
  spelling.c statements.c syntax.c values.c variables.c walks.c)
target_sources(footprint-source PRIVATE bindings.c copies.c derived.c distances.c flow.c trips.c unseen.c)
target_sources(footprint-source PRIVATE directives.c pragmas.c)
target_sources(footprint-source PRIVATE allocations.c apart.c declarators.c hidden.c members.c mentions.c
                                        storage.c sweeps.c)
target_sources(footprint-source PRIVATE folded.c names.c origin.c run.c openmp.c threads.c tokens.c written.c)
target_compile_definitions(footprint-source PRIVATE
  FOOTPRINT_CLANG_RESOURCES="${FOOTPRINT_LLVM_LIBDIR}/clang/${FOOTPRINT_LLVM_MAJOR}")
target_link_libraries(footprint-source PUBLIC footprint-core ${FOOTPRINT_LIBCLANG})
