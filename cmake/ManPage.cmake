# Writes the man page from the command's own help, so that the two cannot differ.
#   cmake -DPROGRAM=... -DOUTPUT=... -DVERSION=... -DLLVM=... -P ManPage.cmake

function(read_help variable)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCHALL "\n  [a-z+]+" names "${overview}")
foreach(name ${names})
  string(STRIP ${name} name)
  read_help(help ${name})
  string(REPLACE "\\" "\\e" help "${help}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" help "${help}")
  string(REGEX REPLACE "^usage: ([^\n]*)\n\n" ".B \\1\n.PP\n" help "${help}")
  string(REPLACE "\n\noptions:" "" help "${help}")
  string(REGEX REPLACE "\n  (-[^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(APPEND COMMANDS ".SS ${name}\n${help}")
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/footprint.1.in ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
