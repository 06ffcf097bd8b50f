/* Creates the JVM, and undoes what that does to the process. */
#include <dlfcn.h>
#include <jni.h>
#include <limits.h>
#include <link.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "jrxe.h"

enum { JAVA_STACK_BYTES = 2 * 1024 * 1024, ADDRESS_SPACE_PER_HEAP = 8 };

/* What the environment holds while the JVM starts. NULL hides a variable. */
static const struct { const char *name, *value; } JAVA_VARIABLES[] = {
    /* These are meant for the user's Java programs, and a JVM that finds one prints a line. */
    {"JAVA_TOOL_OPTIONS", NULL},
    {"_JAVA_OPTIONS", NULL},
    /* The JVM's threads never block the signal that suspends them, by default SIGUSR2. This is SIGRTMAX - 3. */
    {"_JAVA_SR_SIGNUM", "61"}};
enum { JAVA_VARIABLE_COUNT = sizeof JAVA_VARIABLES / sizeof *JAVA_VARIABLES };

static JavaVM *vm;

bool jrxe_thread_is_jvms_own(void)
{
    void *env;
    return vm && (*vm)->GetEnv(vm, &env, JNI_VERSION_21) == JNI_OK;
}

bool jrxe_attach_thread(void)
{
    void *env;
    sigset_t mask;
    /* Attaching unblocks signals that the program may have blocked. */
    jrxe_block_signals(&mask);
    jint status = (*vm)->AttachCurrentThreadAsDaemon(vm, &env, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return status == JNI_OK;
}

void jrxe_detach_thread(void)
{
    (*vm)->DetachCurrentThread(vm);
}

/* `jrxe run` writes the class path and the flags into a file beside this library. */
static JNIEnv *create_jvm(void)
{
    Dl_info library;
    char options_file[PATH_MAX + 64];
    dladdr(&vm, &library);
    const char *slash = strrchr(library.dli_fname, '/');
    snprintf(options_file, sizeof options_file, "-XX:VMOptionsFile=%.*sjvm.options",
             slash ? (int) (slash + 1 - library.dli_fname) : 0, library.dli_fname);

    /* Under `ulimit -v` the JVM would reserve half of the program's address space for its heap. */
    struct rlimit address_space = {.rlim_cur = RLIM_INFINITY};
    char heap_limit[64];
    getrlimit(RLIMIT_AS, &address_space);
    snprintf(heap_limit, sizeof heap_limit, "-XX:ErgoHeapSizeLimit=%lu",
             address_space.rlim_cur / ADDRESS_SPACE_PER_HEAP);

    /* Without a launcher's name, the JVM cuts the main thread's stack to 1 MB when that thread first calls. */
    JavaVMOption options[] = {
        {.optionString = "-Dsun.java.launcher=jrxe"}, {.optionString = heap_limit}, {.optionString = options_file}};
    JavaVMInitArgs arguments = {.version = JNI_VERSION_21, .nOptions = 3, .options = options};
    JNIEnv *env;
    jint status = JNI_CreateJavaVM(&vm, (void **) &env, &arguments);
    if (status == JNI_OK)
        return env;
    if (status == JNI_EEXIST)
        jrxe_say("This process already has a JVM, and cannot get a second. Java programs use the io.jrxe API instead.");
    else
        jrxe_say("The JVM did not start (JNI error %d). Check JRXE_JAVA_OPTS and the limits on memory.", status);
    return NULL;
}

static void *start_bridge(void *unused)
{
    JNIEnv *env = create_jvm();
    if (!env)
        return unused;
    jclass bridge = (*env)->FindClass(env, "io/jrxe/abi/Bridge");
    jmethodID start = bridge ? (*env)->GetStaticMethodID(env, bridge, "start", "(J)J") : NULL;
    jlong upcall = start ? (*env)->CallStaticLongMethod(env, bridge, start, (jlong) jrxe_wrappers) : 0;
    if ((*env)->ExceptionCheck(env)) {
        (*env)->ExceptionDescribe(env);
        jrxe_say("The Java side did not start. If jrxe was moved or rebuilt, start the program with `jrxe run` again.");
        upcall = 0;
    }
    jrxe_detach_thread();
    return (void *) upcall;
}

static int add_tls_bytes(struct dl_phdr_info *object, size_t size, void *total)
{
    (void) size;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *) total += object->dlpi_phdr[i].p_memsz;
    return 0;
}

int jrxe_create_thread(pthread_t *thread, void *(*task)(void *))
{
    pthread_attr_t attributes;
    sigset_t mask;
    /* glibc takes the program's thread-local storage out of every stack. */
    size_t stack_bytes = JAVA_STACK_BYTES;
    dl_iterate_phdr(add_tls_bytes, &stack_bytes);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    jrxe_block_signals(&mask);
    int error = pthread_create(thread, &attributes, task, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

static void *run_on_own_thread(void *(*task)(void *))
{
    void *result = NULL;
    pthread_t thread;
    int error = jrxe_create_thread(&thread, task);
    if (error)
        jrxe_say("No thread could be made to start the JVM: %s.", strerror(error));
    else
        pthread_join(thread, &result);
    return result;
}

static char *copy_of(const char *text)
{
    return text ? strdup(text) : NULL;
}

static void set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, true);
    else
        unsetenv(name);
}

jrxe_upcall *jrxe_start_jvm(void)
{
    char *locale = copy_of(setlocale(LC_ALL, NULL));
    char *programs_value[JAVA_VARIABLE_COUNT];
    for (int i = 0; i < JAVA_VARIABLE_COUNT; i++) {
        programs_value[i] = copy_of(getenv(JAVA_VARIABLES[i].name));
        set_variable(JAVA_VARIABLES[i].name, JAVA_VARIABLES[i].value);
    }
    jrxe_before_jvm_takes_signals();

    jrxe_upcall *upcall = run_on_own_thread(start_bridge);

    jrxe_after_jvm_took_signals();
    for (int i = 0; i < JAVA_VARIABLE_COUNT; i++) {
        set_variable(JAVA_VARIABLES[i].name, programs_value[i]);
        free(programs_value[i]);
    }
    setlocale(LC_ALL, locale);
    free(locale);
    return upcall;
}
