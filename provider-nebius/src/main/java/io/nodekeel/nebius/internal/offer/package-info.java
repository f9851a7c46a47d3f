/** What a group's next node would be: its shape, its price, and the chance of getting it. */
@NullMarked
package io.nodekeel.nebius.internal.offer;

import org.jspecify.annotations.NullMarked;
