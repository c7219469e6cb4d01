# The records alone, for those who never open a database.
add_library(tessera_records STATIC records.cpp)
target_link_libraries(tessera_records PUBLIC tessera_hw)
