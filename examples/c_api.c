/* Builds an index from C, saves it, loads it again and looks keys up. It needs no GPU. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <keylink/keylink.h>

static void check(keylink_status status) {
  if (status == KEYLINK_OK) return;
  fprintf(stderr, "c_api: %s\n", keylink_last_error());
  exit(EXIT_FAILURE);
}

static keylink_array host_array(int64_t* items, int64_t count) {
  const keylink_array array = {.data = items,
                               .count = count,
                               .stride = sizeof *items,
                               .dtype = {.kind = KEYLINK_INT, .bytes = sizeof *items},
                               .device = {.type = KEYLINK_DEVICE_CPU}};
  return array;
}

int main(void) {
  const char* path = "c_api_example.keylink";
  int64_t keys[] = {42, -7, INT64_MAX, 0, 1000};
  const keylink_array key_array = host_array(keys, sizeof keys / sizeof *keys);

  keylink_table* built = NULL;
  check(keylink_build(&key_array, NULL, NULL, &built));
  check(keylink_save(built, path, NULL));
  keylink_destroy(built);

  keylink_table* loaded = NULL;
  check(keylink_load(path, NULL, &loaded));
  remove(path);

  enum { kQueries = 3 };
  int64_t queries[kQueries] = {0, 43, -7};
  int64_t positions[kQueries];
  const keylink_array query_array = host_array(queries, kQueries);
  const keylink_array position_array = host_array(positions, kQueries);
  check(keylink_find(loaded, &query_array, &position_array, NULL));
  keylink_destroy(loaded);

  for (int i = 0; i < kQueries; ++i) {
    if (positions[i] < 0) {
      printf("%" PRId64 " is absent\n", queries[i]);
    } else {
      printf("%" PRId64 " is at %" PRId64 "\n", queries[i], positions[i]);
    }
  }
  return positions[0] == 3 && positions[1] == -1 && positions[2] == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
