/* Lets the checker go on after errors of syntax, for an editor. */
#ifndef CANTRIP_RECOVERY_H
#define CANTRIP_RECOVERY_H

#include "tree.h"

/* XML that was misread leaves holes in its tree, so each declaration with an error in it is taken out. Returns whether
 * the rest can be checked. */
bool drop_unread_elements(const Diagnostics *diagnostics, Nodes trees);

/* The first `misread` diagnostics came from reading. This drops those of the rest that they may have caused. */
void drop_echoes(Diagnostics *diagnostics, uint32_t misread, Nodes trees);

#endif
