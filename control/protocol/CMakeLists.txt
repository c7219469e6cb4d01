tessera_messages(messages)
tessera_library(protocol tessera_messages tessera_hw)

install(FILES tessera.proto DESTINATION share/tessera)
