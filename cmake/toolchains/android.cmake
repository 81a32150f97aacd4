# The toolchain file of the NDK that the environment names.
foreach(variable ANDROID_NDK_HOME ANDROID_NDK_ROOT ANDROID_NDK)
  set(ndk_toolchain "$ENV{${variable}}/build/cmake/android.toolchain.cmake")
  if(EXISTS "${ndk_toolchain}")
    include("${ndk_toolchain}")
    return()
  endif()
endforeach()
message(FATAL_ERROR "Set ANDROID_NDK_HOME to the folder of an Android NDK, r27 or newer")
