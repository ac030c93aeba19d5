# Makes a test of each C++ snippet in Markdown pages. The names that a snippet uses without defining
# them come from its page's namespace in givens.hpp. One that launches a kernel needs a GPU.
BEGIN { print "#include \"givens.hpp\"" }

FNR == 1 {
  page = FILENAME
  gsub(/.*\/|\.md$/, "", page)
  gsub(/-/, "_", page)
  page = "page_" tolower(page)
}

/^```$/ && start {
  printf "%snamespace %s::line%d {\n%svoid snippet() {\n%s}\n", includes, page, start, kernels, body
  check = body ~ /<<</ ? "launch(snippet)" : "EXPECT_NO_THROW(snippet())"
  if (body ~ /;/) printf "TEST(%s, line%d) { %s; }\n", page, start, check
  print "}"
  start = 0
}

start {
  in_kernel = in_kernel || /^(__global__|__device__|extern)/
  if (/^#include/) includes = includes $0 "\n"
  else if (in_kernel) kernels = kernels (FNR == last_kernel + 1 ? "" : place()) $0 "\n"
  else body = body (FNR == last_body + 1 ? "" : place()) $0 "\n"
  if (in_kernel) last_kernel = FNR
  else if (!/^#include/) last_body = FNR
  if (/^}/) in_kernel = 0
}

/^```(c|cpp)$/ {
  start = FNR
  includes = kernels = body = ""
}

# So that an error names the line of the page.
function place() { return "#line " FNR " \"" FILENAME "\"\n" }
