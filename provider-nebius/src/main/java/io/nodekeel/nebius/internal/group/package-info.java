/** Node groups: reading, resizing, adopting and removing chosen nodes. */
@NullMarked
package io.nodekeel.nebius.internal.group;

import org.jspecify.annotations.NullMarked;
