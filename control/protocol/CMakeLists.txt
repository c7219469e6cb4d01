set(generated ${CMAKE_CURRENT_BINARY_DIR}/tessera.pb)
add_custom_command(OUTPUT ${generated}.cc ${generated}.h DEPENDS tessera.proto
                   COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}
                           ${CMAKE_CURRENT_SOURCE_DIR}/tessera.proto)
add_library(tessera_messages STATIC ${generated}.cc)
target_include_directories(tessera_messages SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(tessera_messages PUBLIC protobuf::libprotobuf)
set_target_properties(tessera_messages PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # not ours to lint
add_custom_target(protocol_header DEPENDS ${generated}.h)
add_dependencies(tessera_messages protocol_header)
add_dependencies(generated protocol_header)

tessera_library(protocol tessera_messages tessera_hw)

install(FILES tessera.proto DESTINATION share/tessera)
