/** Choosing the cheapest set of new nodes for a set of pods. */
@NullMarked
package io.nodekeel.engine.internal.purchase;

import org.jspecify.annotations.NullMarked;
