/** The {@code nebius} provider. Hosts select it by name, so nothing here is API. */
@NullMarked
package io.nodekeel.nebius.internal;

import org.jspecify.annotations.NullMarked;
