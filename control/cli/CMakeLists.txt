tessera_program(tessera bin main.cpp)
