/** Optional readings, kept and renewed apart from those that scaling needs. */
@NullMarked
package io.nodekeel.gcp.internal.lookup;

import org.jspecify.annotations.NullMarked;
