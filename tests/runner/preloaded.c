// A library that test_preloaded.py preloads. As a shim does, it keeps a close-on-exec descriptor,
// and with KEEPS_A_THREAD a thread that answers through it. Each ioctl or opening of a device by a
// driver needs them; here preloaded_call does, and so does loading Vulkan.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int memory;
static sem_t asked, answered;

static void use_memory(void) {
  char mark = 0;
  if (pread(memory, &mark, 1, 0) != 1 || mark != '!') abort();
}

static void* answer(void* unused) {
  while (1) {
    if (sem_wait(&asked) != 0) continue;
    use_memory();
    sem_post(&answered);
  }
  return unused;
}

__attribute__((constructor)) static void start(void) {
  memory = memfd_create("preloaded", MFD_CLOEXEC);
  if (write(memory, "!", 1) != 1) abort();
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  pthread_t thread;
  if (KEEPS_A_THREAD) pthread_create(&thread, NULL, answer, NULL);
}

void preloaded_call(void) {
  use_memory();
  if (KEEPS_A_THREAD) {
    sem_post(&asked);
    while (sem_wait(&answered) != 0) continue;
  }
  const int calls = open("preloaded.calls", O_WRONLY | O_CREAT | O_APPEND, 0666);
  if (write(calls, ".", 1) != 1) abort();
  close(calls);
}

void* dlopen(const char* name, int flags) {
  if (name && strcmp(name, "libvulkan.so.1") == 0) preloaded_call();
  return ((void* (*)(const char*, int))dlsym(RTLD_NEXT, "dlopen"))(name, flags);
}
