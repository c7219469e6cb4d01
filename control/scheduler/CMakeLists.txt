# Job files are checked with the same grammar, by a client that must not link the scheduler.
add_library(tessera_dependency STATIC dependency.cpp)
target_link_libraries(tessera_dependency PUBLIC tessera_hw)

tessera_library(scheduler tessera_site tessera_dependency EXCEPT dependency.cpp)
