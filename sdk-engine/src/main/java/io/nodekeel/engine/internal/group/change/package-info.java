/**
 * Sending changes to the cloud: each is stored first, checked before every attempt, and repeated
 * with its key.
 */
@NullMarked
package io.nodekeel.engine.internal.group.change;

import org.jspecify.annotations.NullMarked;
