find_package(benchmark REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_definitions(TESSERA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# tessera_test(FOLDER [LIBRARY...]): the program test_FOLDER, made of the sources in that folder.
function(tessera_test folder)
  string(REPLACE "/" "_" name test_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE -O1)  # assertion macros take twice as long to compile at -O2
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gtest_main GTest::gmock rapidcheck)
  add_test(NAME ${folder} COMMAND ${name})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 300)
endfunction()

# tessera_benchmark(NAME [LIBRARY...]): the program bench_NAME from bench/NAME.cpp, built by `./dev bench`.
add_custom_target(benchmarks)
function(tessera_benchmark name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL bench/${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE ${ARGN} benchmark::benchmark_main)
  add_dependencies(benchmarks bench_${name})
endfunction()

add_library(test_allocations OBJECT support/allocations.cpp)
target_include_directories(test_allocations PUBLIC ${PROJECT_SOURCE_DIR})

tessera_test(hw tessera_hw)
tessera_test(partition/torus tessera_partition test_allocations)
tessera_benchmark(torus tessera_partition)
tessera_test(partition/ghc tessera_partition test_allocations)
tessera_benchmark(ghc tessera_partition)
tessera_test(partition/bins tessera_partition test_allocations)
tessera_benchmark(blocks tessera_partition)
tessera_test(partition/engine tessera_partition test_allocations)
tessera_benchmark(engine tessera_partition)
tessera_test(replay tessera_replay)
tessera_benchmark(planner tessera_replay)
tessera_test(runjob/order tessera_order)
tessera_test(runjob/mapping tessera_mapping)
# Debian's default Scotch has 32-bit weights, which real byte counts overflow.
set(scotch /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/scotch-int64)
tessera_benchmark(mapping tessera_mapping ${scotch}/libscotch.so ${scotch}/libscotcherr.so)

# The example of adding a topology. The files that it changes take the place of the libraries' own.
set(page ${PROJECT_SOURCE_DIR}/docs/adding-a-topology.md)
set(example ${CMAKE_CURRENT_BINARY_DIR}/chains)
set(changed hw/cluster/read.cpp hw/load.cpp partition/families.cpp)
list(TRANSFORM changed PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE originals)
list(TRANSFORM changed PREPEND ${example}/)
add_custom_command(OUTPUT ${changed} DEPENDS chains/apply_page.py ${page} ${originals}
                   COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/chains/apply_page.py
                           ${page} ${PROJECT_SOURCE_DIR} ${example})
add_library(chains_example OBJECT ${changed})
target_include_directories(chains_example PRIVATE ${example})
target_compile_options(chains_example PRIVATE -O0)
target_link_libraries(chains_example PUBLIC tessera_partition)
set_target_properties(chains_example PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
tessera_test(chains chains_example test_allocations)
target_compile_definitions(test_chains PRIVATE CHAINS_YAML="${example}/chains.yaml")
target_link_options(test_chains PRIVATE LINKER:--allow-multiple-definition)  # in a unity build

tessera_benchmark(daemon tessera_protocol ${SQLITECPP} sqlite3 Threads::Threads)
target_compile_definitions(bench_daemon PRIVATE TESSERA_COMMAND="$<TARGET_FILE:tessera>")

file(GLOB sources CONFIGURE_DEPENDS simulation/*.cpp)
add_executable(simulate ${sources})
target_link_libraries(simulate PRIVATE tessera_scheduler tessera_db)
add_test(NAME simulation COMMAND simulate 0 36)
add_test(NAME simulation/circling_plans COMMAND simulate 82 2)
add_test(NAME simulation/planted_bugs
         COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/simulation/plant_bugs.py ${PROJECT_BINARY_DIR} 2)
add_subdirectory(fuzz)

# End-to-end tests drive the built programs. Debian's interpreter is the one that sees Debian's modules.
file(GLOB scenarios CONFIGURE_DEPENDS e2e/test_*.py)
foreach(scenario IN LISTS scenarios)
  cmake_path(GET scenario STEM name)
  string(REPLACE "test_" "e2e/" name ${name})
  add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m pytest -q -rs -p no:cacheprovider ${scenario})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TESSERA_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 600
                                          SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
