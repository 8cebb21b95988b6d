# A user's project. CI builds it against an installed clquilt.
cmake_minimum_required(VERSION 3.22)
project(clquilt_user LANGUAGES CXX)

find_package(clquilt REQUIRED)
add_executable(multiply multiply.cpp)
target_link_libraries(multiply PRIVATE clquilt::clquilt)
