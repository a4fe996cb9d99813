# The targets that other projects use, named alike after find_package and after FetchContent.

include(GNUInstallDirs)
set(FOOTPRINT_PLUGIN_DIR ${CMAKE_INSTALL_LIBDIR}/footprint)

# Another compiler would crash on the plugin or refuse it obscurely, so it gets an #error instead.
configure_file(cmake/wrong-compiler.h.in wrong-compiler.h @ONLY)
set(installed_dir ${FOOTPRINT_PLUGIN_DIR})
if(NOT IS_ABSOLUTE ${installed_dir})
  set(installed_dir $<INSTALL_PREFIX>/${installed_dir})
endif()
set(refusal "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>$<INSTALL_INTERFACE:${installed_dir}>/wrong-compiler.h")
set(plugin $<TARGET_FILE:Footprint::plugin>)
math(EXPR next_major "${FOOTPRINT_LLVM_MAJOR} + 1")

add_library(footprint-optimize INTERFACE)
# Ninja would make only the link step wait for a library, but compiling waits for a custom target.
add_custom_target(footprint-plugin-built)
add_dependencies(footprint-plugin-built footprint-plugin)
add_dependencies(footprint-optimize footprint-plugin-built)
foreach(language C CXX)
  set(version $<${language}_COMPILER_VERSION>)
  string(CONCAT suits "$<AND:$<${language}_COMPILER_ID:Clang>,"
                      "$<VERSION_GREATER_EQUAL:${version},${FOOTPRINT_LLVM_MAJOR}>,"
                      "$<VERSION_LESS:${version},${next_major}>>")
  target_compile_options(footprint-optimize INTERFACE
    "$<$<COMPILE_LANGUAGE:${language}>:$<IF:${suits},-fplugin=${plugin},--include=${refusal}>>")
endforeach()

function(footprint_publish target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(Footprint::${name} ALIAS ${target})
  else()
    add_library(Footprint::${name} ALIAS ${target})
  endif()
endfunction()
footprint_publish(footprint footprint)
footprint_publish(footprint-command command)
footprint_publish(footprint-plugin plugin)
footprint_publish(footprint-optimize optimize)
footprint_publish(footprint-reorder reorder)
