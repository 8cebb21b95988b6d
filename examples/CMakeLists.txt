# A project of its own, for an installed clquilt. Each example checks its answer, so ctest runs them.
cmake_minimum_required(VERSION 3.22)
project(clquilt_examples LANGUAGES CXX)
enable_testing()

find_package(clquilt REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost CONFIG QUIET)

function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE clquilt::clquilt ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_example(multiply)
add_example(conjugate_gradients)
add_example(fit)
add_example(gaussian_process)
add_example(kalman)
add_example(neural_network)
add_example(pca)
add_example(mapped_files)
add_example(workers Threads::Threads)
add_example(own_kernel OpenCL::OpenCL)
if(Boost_FOUND)
  add_example(boost_pipeline Boost::headers OpenCL::OpenCL)
else()
  message(STATUS "Boost is not installed, so boost_pipeline is left out")
endif()
add_subdirectory(c)

add_test(NAME numpy COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/numpy_drop_in.py")
set_tests_properties(numpy PROPERTIES ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:clquilt::blas>;CLQUILT_LOG=info;CLQUILT_BLAS_MIN_SIZE=256"
                     PASS_REGULAR_EXPRESSION "multiplies double with.*the product is exact"
                     SKIP_REGULAR_EXPRESSION "No module named 'numpy'")
