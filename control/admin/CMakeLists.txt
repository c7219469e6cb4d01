tessera_program(tessera-audit libexec/tessera main.cpp tessera_scheduler tessera_db)
tessera_alias(tessera-audit libexec/tessera tessera-backup)
