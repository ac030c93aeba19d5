// The functions of rule.h.
#include <keylink/rule.h>

#include "rule/rule.hpp"
#include "rule/rule_index.hpp"
#include "runtime/status.hpp"

using namespace keylink::host;

namespace {

template <class Make>
keylink_status make_rule(keylink_rule** rule, const Make& make) {
  return guard([&] {
    keylink_rule*& result = required(rule, "the pointer for the new rule");
    result = new keylink_rule{make()};
  });
}

const Automaton& automaton_of(const keylink_rule* rule) {
  return required(rule, "the rule").automaton;
}

}  // namespace

keylink_status keylink_rule_create(int64_t sites, const int64_t* values, const int64_t* bits,
                                   keylink_rule** rule) {
  return make_rule(rule, [&] { return all_keys(sites, values, bits); });
}

void keylink_rule_destroy(keylink_rule* rule) { delete rule; }

keylink_status keylink_rule_sum(const keylink_rule* rule, const keylink_sum* sum,
                                keylink_rule** narrower) {
  return make_rule(narrower, [&] {
    return with_sum(automaton_of(rule), read_sized(&required(sum, "the sum"), "sum"));
  });
}

keylink_status keylink_rule_forbid(const keylink_rule* rule, int64_t count, const int64_t* sites,
                                   const int64_t* values, keylink_rule** narrower) {
  return make_rule(narrower,
                   [&] { return without_pattern(automaton_of(rule), count, sites, values); });
}

keylink_status keylink_rule_union(const keylink_rule* first, const keylink_rule* second,
                                  keylink_rule** either) {
  return make_rule(either, [&] { return union_of(automaton_of(first), automaton_of(second)); });
}

keylink_status keylink_rule_get_info(const keylink_rule* rule, keylink_rule_info* info) {
  return guard([&] {
    const Automaton& automaton = automaton_of(rule);
    const auto [count, overflow] = automaton.count();
    keylink_rule_info all{
        0, {u64(count), u64(count >> 64), u64{overflow}}, int32_t(automaton.bits()), 0};
    for (u32 site = 0; site < automaton.sites().size(); ++site)
      all.width = std::max(all.width, int32_t(automaton.states(site) - 1));
    write_sized(all, info, "info");
  });
}

keylink_status keylink_rule_build(const keylink_rule* rule, keylink_dtype key_type,
                                  const keylink_options* options, keylink_table** table) {
  return create(
      table, [&] { return build_from_rule(automaton_of(rule), key_type, read_options(options)); });
}
