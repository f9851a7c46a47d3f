/** Not API: these types may change or go in any release. */
@NullMarked
package io.nodekeel.scheduling.internal;

import org.jspecify.annotations.NullMarked;
