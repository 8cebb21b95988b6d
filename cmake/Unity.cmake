# Compiles the sources of each named folder as one unit. Most of a file's compile time goes to the same standard
# headers, so this makes a clean build and clang-tidy several times faster. Names in anonymous namespaces must
# then differ within a folder.
function(clquilt_compile_by_folder target)
  if(NOT CLQUILT_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    get_filename_component(path "${folder}" ABSOLUTE)
    file(GLOB sources "${path}/*.cpp")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
