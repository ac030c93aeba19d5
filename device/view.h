/* The descriptor that a kernel receives. This header is C, and includes nothing. */
#ifndef KEYLINK_VIEW_H
#define KEYLINK_VIEW_H

/* A table as a kernel sees it. Copy it freely; it owns nothing and is valid while the table lives.
 * Word 0 is the address of the table's block. The other words repeat the block's first 128 bytes,
 * so a view of a copied block differs in word 0 alone. */
typedef struct keylink_view {
  unsigned long long words[16];
} keylink_view;

#endif
