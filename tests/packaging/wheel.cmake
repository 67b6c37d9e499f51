# Makes the Windows wheel, installs it, and uses it from Python for Windows.
cmake_minimum_required(VERSION 3.22)

set(work ${CMAKE_CURRENT_BINARY_DIR}/wheel)
set(target "${work}/paquets déplacés")
file(REMOVE_RECURSE ${work})
execute_process(COMMAND $ENV{CUDAVEC_SOURCE_DIR}/packaging/wheel.sh $ENV{CUDAVEC_PYTHON}
                        $ENV{CUDAVEC_LIBRARY} win_amd64 ${work} COMMAND_ERROR_IS_FATAL ANY)
file(GLOB wheel ${work}/cudavec-*-py3-none-win_amd64.whl)
foreach(name CUDAVEC_LIBRARY WINEPATH PYTHONPATH)
  unset(ENV{${name}})
endforeach()
execute_process(COMMAND $ENV{CUDAVEC_PYTHON} -m pip install --quiet --no-index --no-compile
                        --disable-pip-version-check --platform win_amd64 --only-binary :all:
                        --target ${target} ${wheel} COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE licence ${target}/kissfft.txt)
if(NOT licence)
  message(FATAL_ERROR "The wheel lacks the licence of KISS FFT")
endif()
set(ENV{PYTHONPATH} Z:${target})
execute_process(COMMAND ${EMULATOR} ${PYTHON} -c
                        "import cudavec as cv; print(float(cv.sum(cv.asarray([3.0, 4.0]) ** 2)))"
                INPUT_FILE /dev/null OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
if(NOT printed MATCHES "^25.0")
  message(FATAL_ERROR "The wheel's package printed: ${printed}")
endif()
