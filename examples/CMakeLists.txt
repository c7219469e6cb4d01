find_package(MPI REQUIRED COMPONENTS C)

# tessera_example(NAME SOURCE [LIBRARY...]): an MPI program in libexec/tessera/examples.
function(tessera_example name source)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/tessera/examples)
  target_compile_definitions(${name} PRIVATE OMPI_SKIP_MPICXX)
  target_link_libraries(${name} PRIVATE MPI::MPI_C ${ARGN})
  add_dependencies(programs ${name})
  install(TARGETS ${name} DESTINATION libexec/tessera/examples)
endfunction()

tessera_example(where_am_i where_am_i.c)
tessera_example(reorder reorder.cpp tessera_mapping)
