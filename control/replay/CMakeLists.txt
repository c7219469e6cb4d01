tessera_library(replay tessera_kit tessera_scheduler)
tessera_program(tessera-replay libexec/tessera main.cpp tessera_replay)
