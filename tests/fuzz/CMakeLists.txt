# Built by `./dev fuzz` alone, with Clang, in the preset that instruments the libraries too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources} ${PROJECT_SOURCE_DIR}/control/offline/slurm_output.cpp)
target_link_libraries(fuzzer PRIVATE tessera_jobfile tessera_map tessera_site)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
