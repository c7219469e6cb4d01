find_package(Boost 1.74 REQUIRED)

tessera_messages(view_messages tessera_messages)
tessera_library(web tessera_view_messages tessera_kit Boost::headers Threads::Threads)
file(GLOB page CONFIGURE_DEPENDS page/*)
tessera_embed(tessera_web page_files ${page})
tessera_program(tessera-web libexec/tessera main.cpp tessera_web)
