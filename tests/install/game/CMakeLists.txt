cmake_minimum_required(VERSION 3.21)
project(game C)

find_package(Cantrip 1.0 REQUIRED)
cantrip_add_pack(combat SOURCES combat HEADER combat.h)

add_executable(game game.c)
target_link_libraries(game PRIVATE combat Cantrip::static)

add_executable(game_shared game.c)
target_link_libraries(game_shared PRIVATE combat Cantrip::shared)
