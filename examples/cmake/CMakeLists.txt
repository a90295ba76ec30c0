cmake_minimum_required(VERSION 3.20)
project(inventory C)

add_library(stock STATIC src/allocate.c src/inventory.c)
add_executable(inventory src/main.c)
target_link_libraries(inventory stock)

find_package(Ramet REQUIRED)
ramet_optimize(stock inventory)
