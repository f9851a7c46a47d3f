/** Prices by resource. Not API. */
@NullMarked
package io.nodekeel.api.internal.price;

import org.jspecify.annotations.NullMarked;
