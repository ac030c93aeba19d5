/* A C program built on the release. Today's structs may be longer than the release's, so each one
 * here ends where the readable memory does: the library crashes if it touches a newer field. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <keylink/counter.h>
#include <keylink/jit.h>
#include <keylink/multimap.h>

static void require(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s is false. The last error was: %s\n", line, text,
          keylink_last_error());
  exit(EXIT_FAILURE);
}
#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define CALL(call) REQUIRE((call) == KEYLINK_OK)

/* A zeroed struct whose first field, its size, is set, and which a guard page follows. */
static void* guarded(size_t bytes) {
  const size_t page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
  size_t* start = (size_t*)(pages + page - bytes);
  *start = bytes;
  return start;
}

enum { kCount = 1000 };
static int64_t keys[kCount], values[kCount], answers[kCount];
static const keylink_dtype kInt64 = {.kind = KEYLINK_INT, .bytes = 8};

static keylink_array array_of(int64_t* items) {
  const keylink_array array = {items, kCount, sizeof *items, kInt64, {KEYLINK_DEVICE_CPU, 0}};
  return array;
}
static keylink_array key_array, value_array, answer_array;

/* Whether answer i is `step` times i. It then clears the answers for the next check. */
static int answers_count_by(int64_t step) {
  int right = 1;
  for (int i = 0; i < kCount; ++i) {
    right &= answers[i] == step * i;
    answers[i] = -2;
  }
  return right;
}

static void test_index(const keylink_options* options) {
  keylink_table *built = NULL, *loaded = NULL;
  CALL(keylink_build(&key_array, NULL, options, &built));
  keylink_info* info = guarded(sizeof *info);
  CALL(keylink_get_info(built, info));
  REQUIRE(info->kind == KEYLINK_INDEX && info->count == kCount && info->format_version == 1);

  void* saved = malloc(info->saved_bytes);
  CALL(keylink_save_buffer(built, saved, info->saved_bytes, options));
  CALL(keylink_load_buffer(saved, info->saved_bytes, options, &loaded));
  CALL(keylink_find(loaded, &key_array, &answer_array, NULL));
  REQUIRE(answers_count_by(1));
  free(saved);
  keylink_destroy(loaded);
  keylink_destroy(built);

  keylink_array repeated = key_array;
  repeated.stride = 0;
  REQUIRE(keylink_build(&repeated, NULL, options, &built) == KEYLINK_DUPLICATE_KEY);
}

static void test_hash_map(const keylink_options* options) {
  keylink_table *map = NULL, *frozen = NULL;
  CALL(keylink_create(kInt64, kInt64, 0, options, &map));
  keylink_batch* batch = guarded(sizeof *batch);
  batch->keys = &key_array;
  batch->values = &value_array;
  batch->results = &answer_array;
  CALL(keylink_update(map, KEYLINK_OP_ADD, batch));
  REQUIRE(answers_count_by(3));
  CALL(keylink_update(map, KEYLINK_OP_ADD, batch));
  REQUIRE(answers_count_by(6));

  keylink_statistics* statistics = guarded(sizeof *statistics);
  CALL(keylink_get_statistics(map, statistics, NULL));
  REQUIRE(statistics->keys == kCount && statistics->erased == 0);
  CALL(keylink_freeze(map, options, &frozen));
  CALL(keylink_get(frozen, &key_array, NULL, &answer_array, NULL));
  REQUIRE(answers_count_by(6));
  keylink_destroy(frozen);
  keylink_destroy(map);
}

static void test_multimap(const keylink_options* options) {
  keylink_table* map = NULL;
  CALL(keylink_multimap_build(NULL, &key_array, &value_array, options, &map));
  keylink_matches* matches = guarded(sizeof *matches);
  matches->values = &answer_array;
  int64_t count = 0;
  CALL(keylink_multimap_retrieve(map, &key_array, matches, &count, NULL));
  REQUIRE(count == kCount && answers_count_by(3));
  keylink_destroy(map);
}

static void test_counter(const keylink_options* options) {
  keylink_table* counter = NULL;
  double estimate = 0;
  CALL(keylink_counter_create(kInt64, 14, options, &counter));
  CALL(keylink_counter_add(counter, &key_array, NULL));
  CALL(keylink_counter_estimate(counter, &estimate, NULL));
  REQUIRE(estimate > 0.96 * kCount && estimate < 1.04 * kCount);
  keylink_destroy(counter);
}

static void test_jit(void) {
  keylink_code* code = NULL;
  CALL(
      keylink_emit("counter_64", KEYLINK_FORMAT_PTX, guarded(sizeof(keylink_emit_options)), &code));
  REQUIRE(keylink_code_size(code) > 0);
  keylink_code_destroy(code);

  keylink_compile_options* options = guarded(sizeof *options);
  options->arch = 75;
  CALL(keylink_compile("__global__ void nothing() {}", options, &code));
  REQUIRE(keylink_code_size(code) > 0);
  keylink_code_destroy(code);
}

int main(void) {
  for (int i = 0; i < kCount; ++i) {
    keys[i] = i * 7919 % 1009 - 500; /* distinct, since 1009 is a prime */
    values[i] = 3 * i;
  }
  key_array = array_of(keys);
  value_array = array_of(values);
  answer_array = array_of(answers);

  const keylink_options* choices[] = {NULL, guarded(sizeof(keylink_options))};
  for (int i = 0; i < 2; ++i) {
    test_index(choices[i]);
    test_hash_map(choices[i]);
    test_multimap(choices[i]);
    test_counter(choices[i]);
  }
  test_jit();
  return EXIT_SUCCESS;
}
