# tessera_library(NAME [DEPENDENCY...] [EXCEPT SOURCE...]): the static library tessera_NAME, made of every source in and
# below the current folder. Headers are included by their path from the top of the tree.
function(tessera_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources ${arg_EXCEPT})
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  add_library(tessera_${name} STATIC ${sources})
  target_compile_features(tessera_${name} PUBLIC cxx_std_20)
  target_include_directories(tessera_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                    $<INSTALL_INTERFACE:include/tessera>)
  target_link_libraries(tessera_${name} PUBLIC ${arg_UNPARSED_ARGUMENTS})
endfunction()

# tessera_embed(TARGET FUNCTION FILE...): compiles files into TARGET, so that an installed program looks
# nothing up on disk. FUNCTION is declared by the caller as `std::span<const tessera::Embedded> FUNCTION()`.
function(tessera_embed target function)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()

# tessera_program(NAME FOLDER MAIN [LIBRARY...]): a program in FOLDER, which is bin or libexec/tessera. The
# build tree is laid out as the installed one, so programs find their siblings the same way in both.
function(tessera_program name folder main)
  add_executable(${name} ${main})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  target_link_libraries(${name} PRIVATE ${ARGN} tessera_kit)
  # Start-up is most of a command's time, and most of that goes to shared libraries and relocations.
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc -no-pie LINKER:--gc-sections)
  add_dependencies(programs ${name})
  install(TARGETS ${name} DESTINATION ${folder})
endfunction()

# tessera_alias(PROGRAM FOLDER NAME...): links in FOLDER to a program that goes by the name it was called by.
function(tessera_alias program folder)
  get_target_property(home ${program} RUNTIME_OUTPUT_DIRECTORY)
  file(RELATIVE_PATH path ${PROJECT_BINARY_DIR}/${folder} ${home}/${program})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  foreach(name IN LISTS ARGN)
    file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
  endforeach()
endfunction()

# tessera_messages(NAME [DEPENDENCY...]): the library tessera_NAME, generated from the current folder's .proto.
function(tessera_messages name)
  file(GLOB proto *.proto)
  cmake_path(GET proto STEM stem)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${stem}.pb)
  add_custom_command(OUTPUT ${generated}.cc ${generated}.h DEPENDS ${proto}
                     COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR} ${proto})
  add_library(tessera_${name} STATIC ${generated}.cc)
  target_include_directories(tessera_${name} SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
  target_link_libraries(tessera_${name} PUBLIC protobuf::libprotobuf ${ARGN})
  set_target_properties(tessera_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # not ours to lint
  add_custom_target(${name}_header DEPENDS ${generated}.h)
  add_dependencies(tessera_${name} ${name}_header)
  add_dependencies(generated ${name}_header)
endfunction()
