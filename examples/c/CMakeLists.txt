# A project with no C++, for an installed clquilt. The project above includes it too.
cmake_minimum_required(VERSION 3.22)
project(clquilt_c_examples LANGUAGES C)
enable_testing()

find_package(clquilt REQUIRED)

add_executable(solve solve.c)
set_target_properties(solve PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(solve PRIVATE clquilt::c)
add_test(NAME solve COMMAND solve)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_executable(product product.f90)
  set_target_properties(product PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # the tools that read them know no Fortran
  target_link_libraries(product PRIVATE clquilt::c)
  add_test(NAME product COMMAND product)
else()
  message(STATUS "There is no Fortran compiler, so product is left out")
endif()
