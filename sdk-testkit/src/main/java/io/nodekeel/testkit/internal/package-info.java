/** Not API. */
@NullMarked
package io.nodekeel.testkit.internal;

import org.jspecify.annotations.NullMarked;
