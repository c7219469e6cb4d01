# What is installed besides the programs. Destinations are relative, so that any prefix works.
include(CMakePackageConfigHelpers)
find_package(Python3 REQUIRED)

# The engine and the mapper, for find_package(Tessera).
foreach(name hw partition mapping)
  set_target_properties(tessera_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS tessera_${name} EXPORT libraries DESTINATION lib)
endforeach()
foreach(folder hw partition runjob/mapping)
  install(DIRECTORY ../${folder}/ DESTINATION include/tessera/${folder} FILES_MATCHING PATTERN *.h)
endforeach()
install(EXPORT libraries NAMESPACE Tessera:: FILE TesseraTargets.cmake DESTINATION lib/cmake/Tessera)
write_basic_package_version_file(TesseraConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES TesseraConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TesseraConfigVersion.cmake DESTINATION lib/cmake/Tessera)

install(DIRECTORY ../configs ../examples DESTINATION share/tessera PATTERN __pycache__ EXCLUDE
        REGEX "\\.(sh|py)$" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(FILES site.yaml DESTINATION share/tessera)
install(FILES tessera.service DESTINATION lib/systemd/system)
file(GLOB top_pages CONFIGURE_DEPENDS ../*.md)
install(FILES ${top_pages} DESTINATION share/doc/tessera)
install(DIRECTORY ../docs DESTINATION share/doc/tessera)

# The man pages and the completion come from the programs' own --help.
set(manual ${CMAKE_CURRENT_BINARY_DIR}/share)
get_target_property(programs programs MANUALLY_ADDED_DEPENDENCIES)
add_custom_command(OUTPUT ${manual}/man/man1/tessera.1 DEPENDS manual.py completion.bash ${programs}
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/manual.py ${PROJECT_BINARY_DIR} ${manual})
install(DIRECTORY ${manual}/ DESTINATION share)

add_custom_target(installable ALL DEPENDS ${manual}/man/man1/tessera.1)
add_dependencies(installable tessera_partition tessera_mapping)
