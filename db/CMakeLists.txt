# The records alone, for those who never open a database.
add_library(tessera_records STATIC records.cpp)
target_link_libraries(tessera_records PUBLIC tessera_hw)

find_package(SQLite3 REQUIRED)
find_library(SQLITECPP SQLiteCpp REQUIRED)
tessera_library(db tessera_records EXCEPT records.cpp)
target_link_libraries(tessera_db PRIVATE ${SQLITECPP} SQLite::SQLite3)
file(GLOB steps CONFIGURE_DEPENDS schema/*.sql)
tessera_embed(tessera_db schema_steps ${steps})
