/** Reading and changing node groups, each at its own pace. */
@NullMarked
package io.nodekeel.engine.internal.group;

import org.jspecify.annotations.NullMarked;
