# Built by `./dev fuzz` alone, with Clang, in the preset that instruments the libraries too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# These readers alone: their libraries would bring in the scheduler and much else.
foreach(reader offline/slurm_output replay/sacct replay/swf replay/trace)
  list(APPEND sources ${PROJECT_SOURCE_DIR}/control/${reader}.cpp)
endforeach()
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzzer PRIVATE tessera_jobfile tessera_map tessera_site)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
