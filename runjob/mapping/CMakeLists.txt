tessera_library(mapping tessera_hw Threads::Threads)
# At -O2, GCC 12 vectorizes only loops whose length it knows.
target_compile_options(tessera_mapping PRIVATE $<$<CONFIG:Release>:-O3>)
