tessera_library(cli tessera_kit tessera_jobfile)
tessera_program(tessera bin main.cpp tessera_cli)
