/* Looks for the damage that no sanitizer can see, since a world's records are all one allocation. */
#ifndef AUDIT_H
#define AUDIT_H

#include "forgery.h"

/* Between calls: no record was freed twice or is linked to after it was freed, none of the records that stand for
 * nothing was written to, and nothing is left of the last call. */
void audit_world(const ct_world *world);

#endif
