find_package(Boost 1.74 REQUIRED)

tessera_library(daemon tessera_scheduler tessera_db tessera_supervisor tessera_survey Boost::headers Threads::Threads)
tessera_program(tesserad bin main.cpp tessera_daemon)
add_dependencies(tesserad tessera-supervisor)
