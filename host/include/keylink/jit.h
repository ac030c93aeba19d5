/* KeyLink's lookups as device code for other compilers, and a compiler for kernels that call them.
 * Nothing here needs a GPU or a driver. NVRTC and nvJitLink are loaded when first needed.
 *
 * The functions that kernels call are declared in <keylink/exports.h>. They come in modules, one
 * for each table kind and query width: "index_32", "index_64", "index_128", "index_row", and
 * likewise for "map", "hash", "multimap", "counter" and "builder"; and "slots_any". No two share a
 * symbol. */
#ifndef KEYLINK_JIT_H
#define KEYLINK_JIT_H

#include <keylink/keylink.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The name of module number `index`, or NULL if there is none. They count from 0. */
KEYLINK_API const char* keylink_module_name(int32_t index);

enum {
  KEYLINK_FORMAT_AUTO = 0,
  KEYLINK_FORMAT_LTOIR = 1,
  KEYLINK_FORMAT_PTX = 2,
  KEYLINK_FORMAT_BITCODE = 3, /* from LLVM 14, with typed pointers */
  KEYLINK_FORMAT_HEADER = 4,  /* <keylink/exports.h> as one text that includes nothing */
  KEYLINK_FORMAT_SOURCE = 5,  /* <keylink/device/views.hpp>, likewise */
  KEYLINK_FORMAT_CUBIN = 6
};

/* ---- Results ---- */

/* Code and its logs. What the accessors return is valid until the code is destroyed. */
typedef struct keylink_code keylink_code;

/* The bytes. A zero byte follows them, so text is a C string. */
KEYLINK_API const char* keylink_code_data(const keylink_code* code);
KEYLINK_API size_t keylink_code_size(const keylink_code* code);
/* The warnings of NVRTC and of nvJitLink. After a failure the log is in keylink_last_error(). */
KEYLINK_API const char* keylink_code_compile_log(const keylink_code* code);
KEYLINK_API const char* keylink_code_link_log(const keylink_code* code);
KEYLINK_API void keylink_code_destroy(keylink_code* code);

/* ---- Emitting a module ---- */

/* Zero it and set `size`; zero is every field's default, and so is a NULL pointer to options. */
typedef struct keylink_emit_options {
  size_t size;
  /* The NVRTC library, which must be no newer than the linker that will read its output. By default
   * that of the CUDA major version that KeyLink was built with. */
  const char* nvrtc_path;
  int32_t arch; /* the oldest compute capability to serve; 75 by default */
  int32_t reserved;
  /* With an index or a frozen map, the code serves only tables of its shape, is faster, and traps
   * on any other. `name` is an identifier. It replaces "keylink" in the functions' names, and in
   * the source it names a view type. Bitcode is compiled in advance, so its functions begin with
   * "keylink_shaped", and take the view that NAME_shape, in the header, returns. */
  const keylink_table* table;
  const char* name;
} keylink_emit_options;

/* Gives a module as LTO-IR, PTX or bitcode. The header and the source serve every module, and
 * ignore `module`. Only LTO-IR and PTX need NVRTC. The bitcode for a table is the same for every
 * shape, so it also comes without one, as the module "shaped_index_64" and so on. */
KEYLINK_API keylink_status keylink_emit(const char* module, int32_t format,
                                        const keylink_emit_options* options, keylink_code** code);

enum {
  KEYLINK_KNOWN_TYPES = 1,  /* the table's kind and its key and value types */
  KEYLINK_KNOWN_LAYOUT = 2, /* those, and its encoding */
  KEYLINK_KNOWN_SHAPE = 3   /* those, and an immutable table's strides or slot format */
};

/* For a binding that compiles kernels: the bits of the table's view that follow from what `level`
 * knows. A kernel may take those as constants, and then serves every table that agrees in them. */
KEYLINK_API keylink_status keylink_constant_bits(const keylink_table* table, int32_t level,
                                                 keylink_view* mask);

/* ---- Compiling a kernel ---- */

typedef struct keylink_header {
  const char* name; /* as written in `#include` */
  const char* text;
} keylink_header;

/* Zero it, then set `size` and `arch`. */
typedef struct keylink_compile_options {
  size_t size;
  const char* nvrtc_path;
  const char* nvjitlink_path;
  int32_t arch;   /* the compute capability, such as 90 */
  int32_t output; /* a cubin by default, or KEYLINK_FORMAT_PTX */
  /* LTO-IR, which inlines the lookups, or PTX, which calls them and can only give a cubin.
   * By default LTO-IR, or PTX for a kernel compiled with -G. */
  int32_t link_format;
  int32_t reserved;
  const char* name;           /* of the source, in logs and debug information */
  const char* const* modules; /* those whose functions the source calls; repeats are ignored */
  size_t module_count;
  const char* const* compiler_options; /* for NVRTC */
  size_t compiler_option_count;
  const char* const* linker_options; /* for nvJitLink */
  size_t linker_option_count;
  const keylink_header* headers; /* besides <keylink/exports.h> and <keylink/device/...> */
  size_t header_count;
} keylink_compile_options;

/* Compiles CUDA C++ `source` with NVRTC and links it with the modules. Load the result with
 * cudaLibraryLoadData or cuModuleLoadData. */
KEYLINK_API keylink_status keylink_compile(const char* source,
                                           const keylink_compile_options* options,
                                           keylink_code** code);

#ifdef __cplusplus
}
#endif

#endif
