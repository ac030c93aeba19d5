# Turns the C headers' plain comments into Doxygen's. One after code describes that code, and one on
# a line of its own describes what follows. The first in a file and the "----" headings stay plain.
1b
/^\/\* ----/b
s|^( *)/\* |\1/** |
s|([^ ] +)/\* |\1/**< |
