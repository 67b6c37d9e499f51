# The DLL's CUDA path, under Wine, with the stand-in for cudart and no NVRTC. PROGRAM records its
# kernels on the CPU, COMMAND (a build for this machine) packs them, and PROGRAM runs from the pack.
cmake_minimum_required(VERSION 3.22)

set(work ${CMAKE_CURRENT_BINARY_DIR}/windows)
set(folder "${work}/mon logiciel à moi")
set(toolkit "${work}/boîte à outils")
file(REMOVE_RECURSE ${work})
file(COPY ${PROGRAM} $ENV{CUDAVEC_LIBRARY} DESTINATION ${folder})
cmake_path(GET PROGRAM FILENAME name)

# expect(REGEX NAME=VALUE...)
function(expect wanted)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=WINEPATH --unset=CUDA_PATH
                          --unset=CUDA_HOME ${ARGN} ${EMULATOR} ${folder}/${name}
                  WORKING_DIRECTORY ${work} OUTPUT_VARIABLE printed ERROR_VARIABLE log)
  if(NOT printed MATCHES "${wanted}" OR log MATCHES "stand-in:")
    message(SEND_ERROR "Expected \"${wanted}\", but got: ${printed}${log}")
  endif()
endfunction()

expect("0 kernels, 0 compiled, through none" CUDAVEC_DEVICE=cpu "CUDAVEC_RECORD=Z:${folder}/relevé")
execute_process(COMMAND ${COMMAND} pack ${work}/cudavec.pack sm_80 ${folder}/relevé
                COMMAND_ERROR_IS_FATAL ANY)

set(ENV{CUDAVEC_DEVICE} cuda)
set(ENV{STAND_IN_CAPABILITY} 86)
file(COPY ${STAND_IN} DESTINATION ${work})
expect("failed: .*cannot load cudart64_13.dll")

file(COPY ${STAND_IN} DESTINATION ${toolkit}/bin/x64)
expect("failed: .*nvrtc64_130_0.dll was not found.*no pack has it" "CUDA_PATH=Z:${toolkit}")
file(RENAME ${work}/cudavec.pack ${folder}/cudavec.pack)
expect("Stand-in: 3 kernels, 0 compiled, through .*boîte à outils" "CUDA_PATH=Z:${toolkit}")

expect("Stand-in: 3 kernels, .*boîte à outils" "CUDA_PATH_V13_1=Z:${toolkit}" "CUDA_PATH=Z:${work}")
expect("Stand-in: 3 kernels, .*boîte à outils" "WINEPATH=Z:${toolkit}/bin/x64")
expect("failed: .*cannot load cudart64_13.dll" WINEPATH=.)
file(COPY ${STAND_IN_12} DESTINATION ${work}/older/bin)
expect("Stand-in: 3 kernels, .*cudart64_12.dll" "CUDA_PATH=Z:${toolkit}"
       "CUDA_PATH_V12_8=Z:${work}/older" STAND_IN_DRIVER=12080)

file(COPY ${STAND_IN} DESTINATION ${folder})
expect("Stand-in: 3 kernels, 0 compiled, through .*logiciel à moi" "CUDA_PATH=Z:${toolkit}")
expect("Stand-in: 3 kernels, 0 compiled" STAND_IN_CAPABILITY=120)

file(APPEND ${folder}/cudavec.pack "more")
expect("failed: .*cudavec.pack is damaged")
