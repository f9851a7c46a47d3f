/** The {@code gcp} provider. Nothing under this package is public API. */
@NullMarked
package io.nodekeel.gcp.internal;

import org.jspecify.annotations.NullMarked;
