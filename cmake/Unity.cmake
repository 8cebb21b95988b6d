# Compiles the sources of each named folder as one unit. Most of a file's compile time goes to the same standard
# headers, so this makes a clean build and clang-tidy several times faster. Names in anonymous namespaces must
# then differ within a folder. Folders that are joined by commas share a unit.
function(clquilt_compile_by_folder target)
  if(NOT CLQUILT_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    string(REPLACE "," "/*.cpp;${CMAKE_CURRENT_SOURCE_DIR}/" patterns "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
    file(GLOB sources ${patterns})
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
