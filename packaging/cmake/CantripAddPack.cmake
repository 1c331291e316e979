# cantrip_add_pack(NAME SOURCES PATH... [OUTPUT OUT.ctb] [HEADER OUT.h] [CSHARP OUT.cs] [STRIP])
#
# Adds the target NAME, which compiles folders or files of sources to a pack. A target that links NAME is built after it,
# and can include the header. Sources are found from the current source folder, and outputs from the current binary one.
# CANTRIP_EXECUTABLE names the command to run, if not the one that was installed with this file, or else the one on PATH.
#
# This file needs no other, so a game that compiles the amalgamation can include a copy of it.

if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "cantrip_add_pack needs CMake 3.21 or later.")
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(_cantrip_find_command variable)
  get_property(command GLOBAL PROPERTY _CANTRIP_INSTALLED_COMMAND)
  if(CANTRIP_EXECUTABLE OR NOT command)
    find_program(CANTRIP_EXECUTABLE cantrip NO_CMAKE_FIND_ROOT_PATH NO_CMAKE_PATH NO_PACKAGE_ROOT_PATH NO_CMAKE_SYSTEM_PATH
      DOC "The cantrip command, for the machine that builds")
    set(command "${CANTRIP_EXECUTABLE}")
  endif()
  if(NOT EXISTS "${command}" OR IS_DIRECTORY "${command}")
    message(FATAL_ERROR "cantrip_add_pack cannot find the command `cantrip`. Set CANTRIP_EXECUTABLE to its full path.")
  endif()
  set(${variable} "${command}" PARENT_SCOPE)
endfunction()

function(cantrip_add_pack name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRIP" "OUTPUT;HEADER;CSHARP" "SOURCES")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cantrip_add_pack(${name}) does not understand: ${arg_UNPARSED_ARGUMENTS}")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "cantrip_add_pack(${name}) needs a value after ${arg_KEYWORDS_MISSING_VALUES}")
  elseif(NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "cantrip_add_pack(${name}) needs SOURCES")
  endif()
  _cantrip_find_command(command)

  set(drafts "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.cantrip")
  set(pack "${name}.ctb")
  if(DEFINED arg_OUTPUT)
    set(pack "${arg_OUTPUT}")
  endif()
  cmake_path(ABSOLUTE_PATH pack BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(GET pack PARENT_PATH pack_folder)

  set(arguments -o "${pack}" --depfile "${drafts}/pack.d")
  if(arg_STRIP)
    list(APPEND arguments --strip)
  endif()
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND arguments "${source}")
  endforeach()

  # Code is written aside, and copied only if it differs, so that tuning a number does not compile the game again.
  set(written "${pack}")
  set(copies "")
  foreach(kind IN ITEMS HEADER CSHARP)
    if(DEFINED arg_${kind})
      cmake_path(ABSOLUTE_PATH arg_${kind} BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
      cmake_path(GET arg_${kind} FILENAME file)
      string(TOLOWER "--${kind}" option)
      list(APPEND arguments ${option} "${drafts}/${file}")
      list(APPEND written "${drafts}/${file}")
      list(APPEND copies "${arg_${kind}}")
      add_custom_command(OUTPUT "${arg_${kind}}"
        COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${drafts}/${file}" "${arg_${kind}}"
        DEPENDS "${drafts}/${file}" COMMENT "" VERBATIM)
    endif()
  endforeach()

  # For Make, CMake adds each depfile to a list of its own and drops nothing, so after a source had been deleted, every
  # build would make the pack. Without that list, it starts afresh.
  set(remembered "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir/compiler_depend.internal")

  add_custom_command(OUTPUT ${written}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${drafts}" "${pack_folder}"
    COMMAND "${command}" build ${arguments}
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${remembered}"
    DEPENDS "${command}" DEPFILE "${drafts}/pack.d" COMMENT "Building Cantrip pack ${name}" VERBATIM)

  add_library(${name} INTERFACE "${pack}" ${copies})
  if(DEFINED arg_HEADER)
    cmake_path(GET arg_HEADER PARENT_PATH includes)
    target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${includes}>")
  endif()
endfunction()

cmake_policy(POP)
