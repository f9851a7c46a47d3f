/** Not API. */
@NullMarked
package io.nodekeel.kubernetes.internal;

import org.jspecify.annotations.NullMarked;
